// Draws each [data-figure] in the colours of the theme. Plotly is fetched only by a page that has a chart.
(() => {
  const source = document.currentScript.dataset.plotly;
  const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
  const AXIS = {
    automargin: true,
    fixedrange: true,
    ticks: "",
    gridcolor: "var(--line)",
    linecolor: "var(--line)",
    zerolinecolor: "var(--line-strong)",
    ticklabelstandoff: 6,
    title: { standoff: 10, font: { size: 12 } },
  };
  const THEME = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: "var(--font)", size: 12, color: "var(--muted)" },
    colorway: ["blue", "orange", "teal", "purple", "gold", "grey"].map((name) => `var(--${name})`),
    margin: { l: 8, r: 12, t: 8, b: 8 },
    xaxis: { ...AXIS, showgrid: false },
    yaxis: AXIS,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    hovermode: "closest",
    hoverlabel: {
      bgcolor: "var(--surface)",
      bordercolor: "var(--line-strong)",
      font: { family: "var(--font)", size: 12, color: "var(--ink)" },
    },
    bargap: 0.35,
    barcornerradius: 3,
    dragmode: false,
  };
  const BARE_BARS = { bar: [{ marker: { line: { width: 0 } } }] };
  const PAPER_WIDTH = 660;
  const charts = () => document.querySelectorAll("[data-figure]");
  let plotly;

  function loaded() {
    return (plotly ??= new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src: source, onload, onerror })),
    ));
  }

  // Only where a colour or font belongs: a label may say anything.
  function themed(value, style, styling = false) {
    if (typeof value === "string") {
      const name = styling && /^var\((--[\w-]+)\)$/.exec(value);
      return name ? style.getPropertyValue(name[1]).trim() : value;
    }
    if (Array.isArray(value)) return value.map((item) => themed(item, style, styling));
    if (value === null || typeof value !== "object") return value;
    const entries = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(entries.map(([key, item]) => [key, themed(item, style, /color|family/.test(key))]));
  }

  function address(event) {
    const target = [event.points[0].customdata].flat()[0];
    return typeof target === "string" && /^\/(?![/\\])/.test(target) ? target : null;
  }

  function draw(chart, width = chart.clientWidth) {
    if (!width) return;
    const figure = JSON.parse(chart.dataset.figure);
    if (figure.layout.height) chart.style.height = `${figure.layout.height}px`;
    const sized = { template: { layout: THEME, data: BARE_BARS }, height: chart.clientHeight, ...figure.layout, width };
    const { data, layout } = themed({ data: figure.data, layout: sized }, getComputedStyle(document.documentElement));
    const first = !chart.on;
    Plotly.react(chart, data, layout, CONFIG).then(() => (chart.dataset.drawn = ""));
    if (!first) return;
    chart.on("plotly_click", (event) => address(event) && location.assign(address(event)));
    chart.on("plotly_hover", (event) => chart.classList.toggle("pointing", Boolean(address(event))));
    chart.on("plotly_unhover", () => chart.classList.remove("pointing"));
  }

  const resized = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach(({ target }) => target.isConnected && draw(target))),
  );

  async function watch() {
    if (!charts().length) return;
    await Promise.all([loaded(), document.fonts.ready]);
    resized.disconnect();
    charts().forEach((chart) => resized.observe(chart));
  }

  const redraw = (width) => window.Plotly && charts().forEach((chart) => draw(chart, width));

  // Plotly draws in fixed colours and pixels, so it must be told about paper before the page is laid out for it.
  let screenTheme;
  addEventListener("beforeprint", () => {
    screenTheme = document.documentElement.dataset.theme;
    document.documentElement.dataset.theme = "light";
    resized.disconnect();
    redraw(PAPER_WIDTH);
  });
  addEventListener("afterprint", () => {
    document.documentElement.dataset.theme = screenTheme;
    watch();
  });
  document.addEventListener("pitwatch:theme", () => redraw());
  document.addEventListener("pitwatch:refreshed", watch);
  watch();
})();
