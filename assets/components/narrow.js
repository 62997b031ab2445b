// Lays a figure out again for a phone. Panels that stood side by side are stacked, a row's name and numbers move above
// its marks when they would leave the marks no room, a scatter keeps the labels that still fit, and long captions wrap.
// Any other wide figure scrolls sideways.

const onPhone = () => innerWidth <= 640
const LEAST_MARKS = 170
const LINE = 16, MARKS = 22, BETWEEN_PANELS = 88, LEAST_COLUMN = 16
const ruler = document.createElement("canvas").getContext("2d")

function widthOf(markup, size = 13) {
  ruler.font = `${size}px "Source Sans", sans-serif`
  return Math.max(...markup.split("<br>").map(line => ruler.measureText(line.replace(/<.*?>/g, "")).width))
}

const widest = (texts = [], size) => Math.max(0, ...texts.map(text => widthOf(text, size)))

// Wraps `holder.text` in place, and gives the height that this adds.
function wrap(holder, width, size) {
  if (!holder?.text || widthOf(holder.text, size) <= width) return 0
  const before = holder.text.split("<br>").length, lines = []
  for (const word of holder.text.replaceAll("<br>", " ").match(/(?:<.*?>|\S)+/g)) {
    if (lines.length && widthOf(`${lines.at(-1)} ${word}`, size) <= width) lines.push(`${lines.pop()} ${word}`)
    else lines.push(word)
  }
  holder.text = lines.join("<br>")
  return (lines.length - before) * LINE
}

// A panel is a y axis, with its x axis and any axis of numbers at its right. They are listed from the top down.
function panelsOf(layout) {
  const named = Object.keys(layout).filter(name => name.startsWith("yaxis")).sort()
  const area = layout.height - layout.margin.t - layout.margin.b
  return named.filter(name => !layout[name].overlaying).map(name => {
    const y = layout[name], id = name.replace("axis", ""), [bottom, top] = y.domain ?? [0, 1]
    return {
      id, y, x: layout[(y.anchor ?? "x").replace("x", "xaxis")] ?? {},
      right: named.map(other => layout[other]).find(other => other.overlaying === id),
      rows: y.ticktext && y.range?.[0] > y.range?.[1] ? y.range[0] - y.range[1] : 0,
      top: (1 - top) * area, height: (top - bottom) * area,
    }
  }).sort((a, b) => a.top - b.top)
}

// Left to find the range itself, Plotly would keep the marks clear of the names, which are on another line.
function rangeOf(traces) {
  const ends = traces.flatMap(({ x = [], error_x: bars }) =>
    x.flatMap((value, at) => [value - (bars?.arrayminus?.[at] ?? 0), value + (bars?.array?.[at] ?? 0)]))
  const [low, high] = [Math.min, Math.max].map(end => end(0, ...ends.filter(Number.isFinite))), pad = (high - low) / 25 || 1
  return [low - pad, high + pad]
}

function putNamesAbove(panel, { data, layout }, width) {
  const { y, right, rows } = panel
  const beside = at => right?.ticktext[right.tickvals.indexOf(at)] ?? ""
  const lines = y.ticktext.some((name, at) => widthOf(name + beside(y.tickvals[at])) > width - 16) ? 2 : 1
  const pitch = MARKS + lines * LINE + 6
  const lift = (axis, line) => Object.assign(axis, {
    ticklabelposition: "inside", ticklabelshift: MARKS / 2 + (line - 0.5) * LINE, ticklabeloverflow: "allow", automargin: false,
    range: [...y.range], tickfont: { size: 13 },
  })
  y.range = [y.range[0], y.range[1] - 0.15 * lines]
  lift(y, lines)
  if (right) lift(right, 1)
  panel.x.range ??= rangeOf(data.filter(({ yaxis = "y" }) => yaxis === panel.id))
  panel.height = (rows + 0.15 * lines) * pitch
  for (const band of layout.shapes?.filter(({ type, yref = "y" }) => type === "rect" && yref === panel.id) ?? []) {
    Object.assign(band, { y0: band.y0 - 0.15 * lines, y1: band.y1 - 0.15 * lines })
  }
  for (const trace of data.filter(({ yaxis = "y" }) => yaxis === panel.id)) {
    if (trace.type === "heatmap") trace.ygap = pitch - MARKS
    // A second mark that is set a little below the first must stay clear of the next row's name.
    if (trace.type === "scatter") trace.y = trace.y.map(at => at && (at + Math.round(at)) / 2)
    if (trace.type === "bar") trace.width = (0.7 * MARKS) / pitch
  }
}

// Stands the columns' names upright if they would collide, and gives the height that this adds.
function standHeader({ xaxis: x, meta }, width) {
  if (x?.side !== "top" || !x.ticktext || !meta.stickyHeader || x.type === "log" || x.tickangle) return 0
  const column = width / x.ticktext.length
  x.tickfont = { size: 11 }
  if (widest(x.ticktext, 11) < column - 2) return 0
  if (column < 2 * LINE) x.ticktext = x.ticktext.map(name => name.replaceAll("<br>", " "))
  const more = Math.max(0, widest(x.ticktext, 11) + 12 - meta.stickyHeader)
  x.tickangle = -90
  meta.stickyHeader += more
  return more
}

// Points' labels come in order of importance. Each slides in from any edge, and is left out if another is in its way.
function thinLabels(layout, width) {
  const { xaxis, yaxis, margin } = layout, boxes = []
  const across = width - (yaxis.title ? 70 : margin.l) - margin.r, up = layout.height - margin.t - margin.b
  const place = (at, [low, high], length) => ((at - low) / (high - low)) * length
  layout.annotations = layout.annotations.filter(label => {
    const half = widthOf(label.text, label.font.size) / 2 + 3, point = place(label.x, xaxis.range, across)
    const x = Math.max(half, Math.min(point + label.xshift, across - half))
    label.xshift = x - point
    if (Math.abs(label.xshift) < half) label.yshift ||= LINE - 3
    const y = place(label.y, yaxis.range, up)
    const isClear = shift => boxes.every(box => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - y - shift) > LINE)
    label.yshift = [label.yshift, -label.yshift].find(isClear)
    return label.yshift !== undefined && boxes.push({ x, y: y + label.yshift, half })
  })
  Object.assign(xaxis, { tickangle: 0, tickfont: { size: 11 } })
  layout.meta.minWidth = 0
}

function refit(figure, width) {
  const { layout } = figure, { margin, meta } = layout, panels = panelsOf(layout)
  const abreast = layout.xaxis?.domain?.[1] < 1
  if (layout.annotations?.length && layout.annotations.every(({ name }) => name === "point")) return thinLabels(layout, width)
  if (!abreast && !panels.some(panel => panel.rows)) return
  const isGrid = figure.data.some(({ type }) => type === "heatmap")
  // There is no room beside a heatmap for its rows' dendrogram.
  if (isGrid) figure.data = figure.data.filter(trace => trace.xaxis !== "x2")
  const columns = layout.xaxis?.side === "top" ? layout.xaxis.ticktext?.length ?? 0 : 0
  const inCells = columns ? [...new Set(figure.data.flatMap(({ text }) => [text ?? []].flat(2)))] : []
  meta.minWidth = Math.ceil(Math.max(LEAST_COLUMN, widest(inCells, 12)) * columns)
  const labels = side => Math.max(...panels.map(panel => (panel.rows ? widest(panel[side]?.ticktext, 14) : 0)))
  const crowded = width - labels("y") - labels("right") < LEAST_MARKS || isGrid
  if (crowded) Object.assign(margin, { l: 6, r: 6 })

  const headings = layout.annotations?.filter(({ y, yref }) => y === 1 && yref?.endsWith("domain")) ?? []
  const taller = Math.max(0, ...headings.map(heading => wrap(Object.assign(heading, { align: "left" }), width - 12, 15)))
  grow(layout, "t", taller)
  const header = standHeader(layout, width - 12), gaps = panels.map(({ top }, at) => {
    const above = panels[at - 1]
    return !above ? 0 : top === above.top ? BETWEEN_PANELS : top - above.top - above.height + header + taller
  })
  if (panels.length === 1) grow(layout, "t", header)
  for (const panel of panels) {
    panel.x.domain = [0, 1]
    if (panel.y.showticklabels === false) Object.assign(panel.y, { showticklabels: true, title: layout.yaxis.title })
    if (panel.rows && crowded) putNamesAbove(panel, figure, width)
    else if (abreast && !panel.rows) panel.height = Math.min(panel.height, 0.7 * width)
  }
  const area = panels.reduce((sum, panel, at) => sum + gaps[at] + panel.height, 0)
  let left = area
  panels.forEach((panel, at) => {
    const top = left - gaps[at]
    left = Math.max(0, top - panel.height)
    panel.y.domain = [left / area, top / area]
  })
  // A legend at the right belongs to the panel that was there.
  if (abreast && layout.legend?.x === 1) layout.legend.y = panels.at(-1).y.domain[1]
  layout.height = Math.round(area + margin.t + margin.b)
}

function grow(layout, side, height) {
  layout.margin[side] += height
  layout.height += height
}

function fitPhone(figure, width) {
  const { layout } = figure
  layout.meta ??= {}
  refit(figure, width)
  const room = Math.max(width, layout.meta.minWidth ?? 0), footer = wrap(layout.title, width - 8, 12)
  layout.title.pad.b += footer
  grow(layout, "b", footer)
  grow(layout, layout.xaxis?.side === "top" ? "t" : "b", wrap(layout.xaxis?.title, room - (layout.margin.l > 6 ? 110 : 12)))
}
