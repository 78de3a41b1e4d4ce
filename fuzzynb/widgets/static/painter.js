// Paints a panel's marks on a canvas. Positions are fractions of the panel, from the bottom left.

function traceOutline(context, outline, x, y, size) {
  context.beginPath();
  for (const [dx, dy] of outline) context.lineTo(x + size * dx, y - size * dy);
  context.closePath();
}

// The pixels that a shape covers, as triples of column, row and coverage.
const maskCache = new Map();
function getMask(outline, size) {
  const key = `${outline[0]} ${outline.length} ${size.toFixed(1)}`;
  if (!maskCache.has(key)) {
    const radius = Math.ceil(1.6 * size);
    const side = 2 * radius + 1;
    const context = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
    traceOutline(context, outline, radius + 0.5, radius + 0.5, size);
    context.fill();
    const { data } = context.getImageData(0, 0, side, side);
    const covered = [];
    for (let i = 0; i < side * side; i++) {
      if (data[4 * i + 3]) covered.push((i % side) - radius, Math.floor(i / side) - radius, data[4 * i + 3]);
    }
    maskCache.set(key, Int32Array.from(covered));
  }
  return maskCache.get(key);
}

class Painter {
  constructor(canvas) {
    this.context = canvas.getContext("2d", { willReadFrequently: true });
    this.layer = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  }

  // `resources.unit` is the number of device pixels in one of the scene's pixels.
  paint(panel, width, height, resources) {
    Object.assign(this, resources, { width, height });
    const { context } = this;
    if (context.canvas.width !== width || context.canvas.height !== height) {
      Object.assign(context.canvas, { width, height });
    }
    context.clearRect(0, 0, width, height);
    context.lineJoin = "round";
    for (const mark of panel.marks) {
      context.save();
      this[`paint${mark.kind}`](mark);
      context.restore();
    }
  }

  readArray(Type, { offset, shape }) {
    return new Type(this.buffer, offset, shape.reduce((a, b) => a * b));
  }

  readPositions(mark) {
    const xy = this.readArray(Float32Array, mark.xy);
    return xy.map((value, i) => (i % 2 ? (1 - value) * this.height : value * this.width));
  }

  resolveColor(name) {
    return this.theme[name] ?? name;
  }

  // Blending pixel masks is many times faster than filling a path for each point.
  paintPoints(mark) {
    const { width, height, context } = this;
    const xy = this.readPositions(mark);
    const colors = this.readArray(Uint8Array, mark.colors);
    const shapes = this.readArray(Uint8Array, mark.shapes);
    const masks = this.shapes.map((outline) => getMask(outline, mark.size * this.unit));
    const image = context.getImageData(0, 0, width, height);
    const pixels = image.data;
    for (let point = 0; point < shapes.length; point++) {
      const mask = masks[shapes[point]];
      const x = Math.floor(xy[2 * point]);
      const y = Math.floor(xy[2 * point + 1]);
      const opacity = colors[4 * point + 3] / 255 / 255;
      for (let i = 0; i < mask.length; i += 3) {
        const column = x + mask[i];
        const row = y + mask[i + 1];
        if (column < 0 || column >= width || row < 0 || row >= height) continue;
        const index = 4 * (row * width + column);
        const alpha = opacity * mask[i + 2];
        const total = alpha + (pixels[index + 3] / 255) * (1 - alpha);
        const weight = alpha / total;
        for (let c = 0; c < 3; c++) pixels[index + c] += weight * (colors[4 * point + c] - pixels[index + c]);
        pixels[index + 3] = 255 * total;
      }
    }
    context.putImageData(image, 0, 0);
  }

  paintMarkers(mark) {
    const { context, unit } = this;
    const xy = this.readPositions(mark);
    mark.colors.forEach((color, i) => {
      traceOutline(context, this.shapes[mark.shapes[i]], xy[2 * i], xy[2 * i + 1], mark.size * unit);
      context.fillStyle = this.resolveColor(color);
      if (!mark.hollow) context.fill();
      context.strokeStyle = this.resolveColor(mark.hollow ? color : "ink");
      context.lineWidth = (mark.hollow ? 1.8 : 1.3) * unit;
      context.stroke();
    });
  }

  paintPaths(mark) {
    const { context, unit } = this;
    const xy = this.readPositions(mark);
    const length = 2 * mark.xy.shape[1];
    context.fillStyle = context.strokeStyle = this.resolveColor(mark.color);
    context.lineWidth = mark.width * unit;
    context.setLineDash(mark.dashed ? [5 * unit, 4 * unit] : []);
    for (let start = 0; start < xy.length; start += length) {
      context.beginPath();
      for (let i = start; i < start + length; i += 2) context.lineTo(xy[i], xy[i + 1]);
      context.globalAlpha = mark.fill;
      if (mark.fill) context.fill();
      context.globalAlpha = mark.opacity;
      if (mark.width) context.stroke();
    }
  }

  paintLabels(mark) {
    const { context, unit } = this;
    const xy = this.readPositions(mark);
    context.font = `600 ${12 * unit}px ${this.theme.font}`;
    Object.assign(context, { textAlign: mark.align, textBaseline: "middle", lineWidth: 3.5 * unit });
    context.strokeStyle = this.resolveColor("paper");
    context.fillStyle = this.resolveColor(mark.color);
    mark.texts.forEach((text, i) => {
      const position = [xy[2 * i] + mark.offset[0] * unit, xy[2 * i + 1] - mark.offset[1] * unit];
      context.strokeText(text, ...position);
      context.fillText(text, ...position);
    });
  }

  paintRaster(mark) {
    this.context.drawImage(mark.bitmap ?? this.drawLayer(mark.pixels), 0, 0, this.width, this.height);
  }

  drawLayer(pixels) {
    const [height, width] = pixels.shape;
    Object.assign(this.layer.canvas, { width, height });
    this.layer.putImageData(new ImageData(this.readArray(Uint8ClampedArray, pixels), width), 0, 0);
    return this.layer.canvas;
  }
}
