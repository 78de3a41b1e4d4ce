// Disables an explorer, and says why, when one of its widgets cannot hear from the kernel.

const KERNEL_STOPPED = "The kernel has stopped, so these controls are off. Run the cell again to make them live.";
const START_TIMED_OUT = "The browser took too long to start this widget, so these controls are off. Run the cell again to make them live.";
const STOPPED_STATUSES = ["dead", "restarting", "autorestarting", "terminating"];

// Calls back with the outermost explorer around `el`, once `el` is in the page.
function whenAttached(el, callback) {
  const observer = new ResizeObserver(() => {
    const explorer = el.closest(".fz-explorer:not(.fz-explorer *)");
    if (!explorer) return;
    observer.disconnect();
    callback(explorer);
  });
  observer.observe(el);
}

function disableExplorer(el, message) {
  const disable = (explorer) => {
    if (explorer.classList.contains("fz-off")) return;
    explorer.classList.add("fz-off");
    explorer.prepend(Object.assign(document.createElement("div"), { className: "fz-off-note", role: "status", textContent: message }));
    // Its other widgets may render later.
    const makeInert = () => explorer.querySelectorAll(".fz-tools, .fz-controls, .fz-columns").forEach((part) => (part.inert = true));
    new MutationObserver(makeInert).observe(explorer, { childList: true, subtree: true });
    makeInert();
  };
  whenAttached(el, disable);
}

// Returns the reason why a model gets no messages, or "".
async function diagnoseModel(widgetModel) {
  if (!widgetModel.comm_live) return KERNEL_STOPPED; // such as one restored from a saved notebook
  try {
    // anywidget 0.11 rejects every message to a model that took over two seconds to start. This
    // one has no method, so it is otherwise ignored.
    await widgetModel._handle_comm_msg({ content: { data: {} } });
    return "";
  } catch {
    return START_TIMED_OUT;
  }
}

// Returns a function that stops watching.
function watchConnection(model, el) {
  const manager = model.widget_manager;
  manager.get_model(model.get("widget_id")).then(diagnoseModel).then((reason) => reason && disableExplorer(el, reason));
  const { kernel } = manager; // not every front end exposes it
  const handleStop = () => disableExplorer(el, KERNEL_STOPPED);
  const handleStatus = (_, status) => STOPPED_STATUSES.includes(status) && handleStop();
  kernel?.statusChanged.connect(handleStatus);
  kernel?.disposed.connect(handleStop);
  return () => {
    kernel?.statusChanged.disconnect(handleStatus);
    kernel?.disposed.disconnect(handleStop);
  };
}
