// Keeps a page on the wall up to date, and says so when it cannot.
(() => {
  const EVERY_MS = 3000;
  const STALE_MS = 60_000; // "5 minutes ago" ages even when nothing lands
  const main = document.querySelector("main");
  let drawnAt = Date.now();

  async function fetched(address) {
    const response = await fetch(address, { signal: AbortSignal.timeout(30_000) });
    if (response.status === 401 || response.redirected) location.reload();
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    return response;
  }

  async function refresh() {
    const { revision } = await (await fetched(main.dataset.watch)).json();
    const changed = String(revision) !== main.dataset.revision;
    const inUse = main.querySelector(changed ? "form:focus-within" : ":focus, .chart:hover");
    if (inUse || !(changed || Date.now() - drawnAt > STALE_MS)) return;
    const page = new DOMParser().parseFromString(await (await fetched(location.href)).text(), "text/html");
    const fresh = page.querySelector("main");
    const focused = main.querySelector("a:focus")?.href;
    // A chart that has not changed stays, so that it does not blink.
    const charts = new Map([...main.querySelectorAll("[data-drawn]")].map((chart) => [chart.dataset.figure, chart]));
    for (const chart of fresh.querySelectorAll("[data-figure]")) {
      if (charts.has(chart.dataset.figure)) chart.replaceWith(charts.get(chart.dataset.figure));
      charts.delete(chart.dataset.figure);
    }
    charts.forEach((chart) => Plotly.purge(chart));
    main.replaceChildren(...fresh.childNodes);
    [...main.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
    main.dataset.revision = fresh.dataset.revision;
    drawnAt = Date.now();
    document.dispatchEvent(new Event("pitwatch:refreshed"));
  }

  function report(lost) {
    const status = main.querySelector(".live");
    if (status.classList.contains("lost") === lost) return;
    status.classList.toggle("lost", lost);
    status.textContent = lost ? "The service is not answering: these figures may be old" : "Updates as imports land";
  }

  async function watch() {
    if (!document.hidden) await refresh().then(() => report(false), () => report(true));
    setTimeout(watch, EVERY_MS);
  }

  setTimeout(watch, EVERY_MS);
})();
