// Uploads a file in chunks, as the kernel asks for it, and saves the kernel's downloads.

function initialize({ model }) {
  let chunks = [];
  model.on("msg:custom", ({ download, start, size }, buffers) => {
    if (!download) return;
    chunks = [...(start ? chunks : []), new Blob(buffers)];
    const saved = start + chunks.at(-1).size;
    if (saved < size) return model.send({ saved });
    const href = URL.createObjectURL(new Blob(chunks.splice(0)));
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

function render({ model, el }) {
  const [input, button, status] = ["input", "button", "span"].map((tag) => document.createElement(tag));
  Object.assign(input, { type: "file", accept: model.get("accept"), hidden: true });
  Object.assign(button, { className: "jupyter-button mod-active", textContent: model.get("label") });
  status.setAttribute("role", "status");
  el.classList.add("fz-files");
  el.append(status, button, input);
  const chunkSize = model.get("chunk_size");
  let file = null;

  async function sendChunk(start) {
    const { name, size } = file;
    const isLast = start + chunkSize >= size;
    status.textContent = isLast ? "Reading and clustering…" : `Uploading: ${Math.round((100 * start) / size)}%`;
    model.send({ name, size, start }, undefined, [await file.slice(start, start + chunkSize).arrayBuffer()]);
  }

  button.onclick = () => input.click();
  input.onchange = () => {
    file = input.files[0];
    input.value = ""; // so that the same file can be chosen again
    if (!file) return;
    const maxBytes = model.get("max_bytes");
    if (file.size <= maxBytes) sendChunk(0);
    else status.textContent = `${file.name} is larger than the limit of ${maxBytes / 1e6} MB.`;
  };
  model.on("msg:custom", ({ next, done }) => {
    if (file && next) sendChunk(next);
    if (done) [file, status.textContent] = [null, ""];
  });
  return watchConnection(model, el);
}

export default { initialize, render };
