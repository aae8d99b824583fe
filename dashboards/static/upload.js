// Drag and drop, and progress. Without this script the form still works, as a plain upload.
(() => {
  const form = document.getElementById("upload");
  if (!form) return;
  const part = (selector) => form.querySelector(selector);
  const [zone, button, bar, status] = [".dropzone", "button", "progress", "[data-progress] p"].map(part);
  const { file: chooser, correct, reason } = form.elements;

  part("[data-invitation] span").textContent = "Drop logs here to import them, or choose them";
  correct.addEventListener("change", () => (reason.required = correct.checked));
  reason.addEventListener("invalid", () => (part("details").open = true));

  // A drop anywhere counts: otherwise a near miss would make the browser open the file.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name !== "drop" || button.disabled) return;
      chooser.files = event.dataTransfer.files;
      form.requestSubmit();
    });
  }

  function show(busy, problem = "") {
    button.disabled = busy;
    part("[data-progress]").hidden = !busy;
    part("[data-problem]").hidden = !problem;
    part("[data-message]").textContent = problem;
  }

  function answered({ status: code, response }) {
    const imports = response?.imports ?? [];
    if (code === 401) return location.reload();
    if (imports.some((receipt) => !receipt.error)) {
      return location.assign(imports.length === 1 ? `/imports/${imports[0].import_id}` : "/imports");
    }
    // The files stay chosen, since the cure is often one of the reading options.
    if (imports.length) part("details").open = true;
    show(false, code === 413 ? form.dataset.tooLarge : (response?.error ?? `The upload failed (status ${code}).`));
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const size = [...chooser.files].reduce((sum, file) => sum + file.size, 0);
    if (size > Number(form.dataset.limit)) return show(false, form.dataset.tooLarge);
    const request = new XMLHttpRequest();
    request.open("POST", "/api/imports");
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded, total }) => {
      bar.value = loaded / total;
      status.textContent = `Sending: ${Math.floor(100 * bar.value)}%`;
    });
    request.upload.addEventListener("load", () => {
      bar.removeAttribute("value");
      status.textContent = "Checking every round. The import carries on if you leave this page.";
    });
    request.addEventListener("load", () => answered(request));
    request.addEventListener("error", () =>
      show(false, "The connection was lost, or the file could not be read. Sending it again stores nothing twice."),
    );
    bar.value = 0;
    status.textContent = "Sending";
    show(true);
    request.send(new FormData(form));
  });

  addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
