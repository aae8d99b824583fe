// Steps through a round. The server has drawn every piece, with the steps between which it is on the table.
(() => {
  const PACE_MS = 1100;
  const KEYS = { ArrowLeft: "back", ArrowRight: "on", Home: "first", End: "last" };
  const replayer = document.querySelector(".replayer");
  const pieces = replayer.querySelectorAll("[data-since]");
  const list = replayer.querySelector(".steps");
  const steps = [...list.children];
  const caption = replayer.querySelector(".caption");
  const playButton = replayer.querySelector('[data-go="play"]');
  const last = steps.length - 1;
  let now = Number(replayer.dataset.opening);
  let timer = null;

  function show(wanted) {
    const step = Math.max(0, Math.min(last, wanted));
    for (const piece of pieces) {
      const since = Number(piece.dataset.since);
      piece.toggleAttribute("data-away", step < since || step >= Number(piece.dataset.until ?? Infinity));
      piece.classList.toggle("arriving", step === since && step === now + 1 && !piece.matches(".place"));
    }
    now = step;
    steps.forEach((item, number) => (item.ariaCurrent = number === now ? "step" : null));
    const faults = [...steps[now].querySelectorAll("b")].map((fault) => fault.textContent.trim());
    caption.textContent = [steps[now].querySelector("[data-text]").textContent, ...faults].join(" · ");
    caption.classList.toggle("faulty", faults.length > 0);
    replayer.querySelector("[data-count]").textContent = now + 1;
    list.scrollTop = steps[now].offsetTop - (list.clientHeight - steps[now].offsetHeight) / 2;
  }

  function play(on) {
    clearInterval(timer);
    timer = on ? setInterval(advance, PACE_MS) : null;
    replayer.classList.toggle("playing", on);
    playButton.ariaLabel = playButton.title = on ? "Pause" : "Play";
  }

  // Playing stops at each fault.
  function advance() {
    show(now + 1);
    if (now === last || steps[now].matches(".faulty")) play(false);
  }

  function go(where) {
    const start = where === "play" && !timer;
    if (start && now === last) show(0);
    if (where !== "play") show({ first: 0, back: now - 1, on: now + 1, last }[where] ?? Number(where));
    play(start);
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-go]");
    if (!button) return;
    go(button.dataset.go);
    if (!replayer.contains(button)) replayer.firstElementChild.scrollIntoView({ block: "nearest" });
  });
  document.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!KEYS[event.key] || modified || event.target.matches("input, select, textarea, .scroll")) return;
    event.preventDefault();
    go(KEYS[event.key]);
  });

  // Paper shows how the round ended.
  let onScreen = now;
  addEventListener("beforeprint", () => {
    onScreen = now;
    go("last");
    pieces.forEach((piece) => piece.classList.remove("arriving"));
  });
  addEventListener("afterprint", () => show(onScreen));
  show(now);
})();
