// Shows a scene: its columns of panels, its readouts, its description and its note.

const BASE_FONT_SIZE = 13; // at which a scene's pixel sizes apply unscaled

class SceneView {
  constructor(parent, shapes, onEvent) {
    this.onEvent = onEvent;
    this.root = appendElement(parent, "div", "fz-scene");
    this.columns = appendElement(this.root, "div", "fz-columns");
    this.readouts = appendElement(this.root, "div", "fz-readouts");
    this.description = appendElement(this.root, "div", "fz-description");
    this.note = appendElement(this.root, "div", "fz-note");
    this.note.setAttribute("role", "status");
    this.resources = { shapes };
    this.panelViews = [];
    this.frameCount = 0;

    this.resizeObserver = new ResizeObserver(() => {
      for (const view of this.panelViews) view.size = [view.plot.clientWidth, view.plot.clientHeight];
      this.applyTheme();
    });
    this.themeObserver = new MutationObserver(() => this.applyTheme());
    this.themeObserver.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
    this.colorScheme = matchMedia("(prefers-color-scheme: dark)");
    this.colorScheme.onchange = () => this.applyTheme();
  }

  showFrame(frame) {
    if (frame.scene === this.scene) return;
    const scene = (this.scene = frame.scene);
    this.resources.buffer = frame.buffer;
    const layoutKey = JSON.stringify([scene.widths, scene.columns.map((panels) => panels.map(({ name }) => name))]);
    if (layoutKey !== this.layoutKey) this.buildLayout(scene);
    this.layoutKey = layoutKey;

    scene.columns.flat().forEach((panel, index) => this.panelViews[index].update(panel, this.resources.shapes));
    this.readouts.replaceChildren();
    for (const { label, value, passed, sign } of scene.readouts) {
      const readout = appendElement(this.readouts, "span", `fz-readout fz-passed-${passed}`, `${sign}${label} `);
      appendElement(readout, "b", "", value);
    }
    setText(this.description, scene.description);
    setText(this.note, scene.note);
    this.paintPanels();
    this.root.dataset.frame = ++this.frameCount;
  }

  buildLayout(scene) {
    this.columns.replaceChildren();
    this.panelViews = scene.columns.flatMap((panels, index) => {
      const column = appendElement(this.columns, "div", "fz-column");
      column.style.setProperty("--fz-width", scene.widths[index]);
      return panels.map(({ name }) => new PanelView(column, name, this.onEvent));
    });
    this.resizeObserver.disconnect();
    for (const view of this.panelViews) this.resizeObserver.observe(view.plot);
  }

  applyTheme() {
    const style = getComputedStyle(this.columns);
    const theme = { font: style.fontFamily };
    for (const name of ["ink", "muted", "paper"]) theme[name] = style.getPropertyValue(`--fz-${name}`);
    this.resources.theme = theme;
    this.resources.unit = (devicePixelRatio * parseFloat(style.fontSize)) / BASE_FONT_SIZE;
    this.paintPanels();
  }

  paintPanels() {
    for (const view of this.panelViews) view.paint(this.resources);
  }

  dispose() {
    this.resizeObserver.disconnect();
    this.themeObserver.disconnect();
    this.colorScheme.onchange = null;
  }
}
