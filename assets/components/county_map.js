// The county map and its scatter, on one canvas that stays mounted. The shapes are fetched once, already projected;
// a rerun sends only colours, so the zoom stays. A scene is a list of marks, which a canvas or an SVG file can draw.

const FONT = '"Source Sans", "Source Sans 3", "Segoe UI", Helvetica, Arial, sans-serif'
const MOST_ZOOM = 60
const SLIDE_WIDTH = 860
const KEYS_HINT = "Arrow keys go from county to county; Enter opens its profile; + and − zoom."
const ZOOM_KEYS = { "+": 1.6, "=": 1.6, "-": 1 / 1.6 }
const STYLE = `
  .ut-map { position: relative; width: 100%; user-select: none; }
  .ut-map canvas { display: block; width: 100%; }
  .ut-map canvas + canvas { position: absolute; inset: 0; }
  .ut-map-tools { position: absolute; display: flex; flex-direction: column; gap: 2px; }
  .ut-map-tools .ut-button { width: 26px; min-height: 26px; margin: 0; padding: 0; background: var(--st-background-color); }
  .ut-map-tip { position: absolute; z-index: 3; max-width: 300px; padding: 5px 9px; pointer-events: none; white-space: pre-line;
    font-size: 13px; line-height: 1.35; border: 1px solid #8888; border-radius: 4px; background: var(--st-background-color); }
  .ut-map-tip::first-line { font-weight: 700; }`

// Shapes

function decode(rings) {
  const box = [Infinity, Infinity, -Infinity, -Infinity]
  for (const ring of rings) {
    for (let at = 0, x = 0, y = 0; at < ring.length; at += 2) {
      x += ring[at], y += ring[at + 1]
      box[0] = Math.min(box[0], x), box[1] = Math.min(box[1], y), box[2] = Math.max(box[2], x), box[3] = Math.max(box[3], y)
    }
  }
  const d = rings.map(([x, y, ...steps]) => `M${x} ${y}l${steps.join(" ")}z`).join("")
  return { d, box, path: new Path2D(d) }
}

const middleOf = ({ box: [left, top, right, bottom] }) => ({ x: (left + right) / 2, y: (top + bottom) / 2 })

function loadShapes(url) {
  window.undertoldShapes ??= fetch(url)
    .then(response => response.json())
    .then(({ counties, states }) => {
      const outlines = Object.fromEntries(Object.entries(states).map(([code, rings]) => [code, decode(rings)]))
      const edge = (side, pick) => pick(...Object.values(outlines).map(state => state.box[side]))
      return {
        counties: counties.map(([fips, name, state, rings]) => ({ fips, name: `${name}, ${state}`, ...decode(rings) })),
        states: outlines,
        box: [edge(0, Math.min), edge(1, Math.min), edge(2, Math.max), edge(3, Math.max)],
      }
    })
    .catch(error => {
      window.undertoldShapes = undefined
      throw error
    })
  return window.undertoldShapes
}

// The scene

function layOut(width, height) {
  if (width < 640) {
    const bottom = 118 + width * 0.64
    return { width, height: bottom + 330, map: [0, 112, width, bottom], plot: [46, bottom + 52, width - 10, bottom + 250] }
  }
  const split = Math.round(width * 0.66)
  const bottom = height ? Math.max(height - 24, 240) : 62 + Math.min(Math.max(split * 0.6, 300), 480)
  return { width, height: bottom + 24, map: [0, 62, split, bottom], plot: [split + 58, 46, width - 10, bottom - 44] }
}

function cameraOn([left, top, right, bottom], area, margin) {
  const scale = Math.min((area[2] - area[0]) / (right - left), (area[3] - area[1]) / (bottom - top)) / margin
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale }
}

function transformOf(view, shapes, area) {
  const k = cameraOn(shapes.box, area, 1.01).scale * view.zoom
  return { k, x: (area[0] + area[2]) / 2 - view.x * k, y: (area[1] + area[3]) / 2 - view.y * k }
}

const figures = (value, most = 3) =>
  value.toLocaleString("en-US", Math.abs(value) >= 10 ** most ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: most })
const brief = value => (Math.abs(value) >= 1e4 ? value.toLocaleString("en-US", { notation: "compact" }) : figures(value))
const writeY = (paint, value, write = brief) => (paint.percent ? `${write(100 * value)}%` : write(value))
const clipped = (text, room, size = 13) => (text.length * size * 0.47 > room ? `${text.slice(0, room / size / 0.47 - 1)}…` : text)
const rectangle = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`

function lookOf(paint, theme, status, colour) {
  const name = paint.statuses[status]
  if (name === "withheld") return { fill: theme.blank, pattern: "cross" }
  if (name === "zero") return { fill: theme.zero }
  if (name === "unreliable") return { fill: colour ?? theme.paper, pattern: "hatch" }
  return colour ? { fill: colour } : { fill: theme.paper, stroke: name ? theme.rule : theme.grid }
}

function mapMarks(paint, shapes, theme, area, transform) {
  const { k, x, y } = transform
  const seen = ({ box }) => box[2] * k + x > area[0] && box[0] * k + x < area[2] && box[3] * k + y > area[1] && box[1] * k + y < area[3]
  const marks = []
  shapes.counties.forEach((county, at) => {
    if (!seen(county)) return
    const look = lookOf(paint, theme, paint.status[at], theme.classes[paint.class[at]])
    // At the national scale, the seams between fills are border enough.
    marks.push({ shape: county, stroke: k > 0.06 ? theme.paper : undefined, width: look.stroke ? 0.3 : 0.6, ...look })
  })
  for (const state of Object.values(shapes.states).filter(seen)) marks.push({ shape: state, stroke: theme.muted, width: 0.6 })
  return marks
}

function legendMarks(paint, theme, { map: [, , right], width }) {
  const marks = []
  const text = (words, x, y, more) => marks.push({ text: words, x, y, size: 12, fill: theme.muted, ...more })
  let x = 0, y = 26
  if (paint.shows === "both") {
    theme.classes.forEach((fill, at) => marks.push({ d: rectangle((at % 3) * 18, 38 - 18 * Math.floor(at / 3), 17, 17), fill }))
    const [across, up] = paint.breaks
    text(`↑ ${clipped(paint.titles.y, right - 200)} (cuts at ${up.map(cut => writeY(paint, cut)).join(", ")})`, 62, 13, { size: 13, fill: theme.ink })
    text(`→ ${clipped(paint.titles.x, right - 200)} (cuts at ${across.map(brief).join(", ")})`, 62, 31, { size: 13, fill: theme.ink })
    x = 62, y = 42
  } else {
    const onIndex = paint.shows === "index"
    text(clipped(paint.titles[onIndex ? "x" : "y"], right, 15), 0, 15, { size: 14, fill: theme.ink, bold: true })
    theme.classes.forEach((fill, at) => marks.push({ d: rectangle(at * 42, y, 41, 12), fill }))
    paint.breaks[0].forEach((cut, at) => text(onIndex ? brief(cut) : writeY(paint, cut), (at + 1) * 42, y + 26, { align: "center" }))
    x = theme.classes.length * 42 + 16
  }
  if (width < 640) x = 0, y = 74
  paint.statuses.forEach((name, status) => {
    if (name === "shown" || !paint.status.includes(status)) return
    const look = lookOf(paint, theme, status, name === "unreliable" ? theme.classes[1] : undefined)
    marks.push({ d: rectangle(x, y, 16, 12), width: 1, ...look })
    text(name[0].toUpperCase() + name.slice(1), x + 20, y + 10.5)
    x += 32 + name.length * 5.6
  })
  return marks
}

function scaleOf(values, from, to, logged) {
  const least = Math.min(...values), most = Math.max(...values), pad = (most - least || 1) * 0.04
  const place = value => from + ((value - least + pad) / (most - least + 2 * pad)) * (to - from)
  let ticks = []
  if (logged) {
    for (let power = Math.floor(least); power <= most; power++) {
      for (const digit of most - least > 2.6 ? [1] : [1, 2, 5]) ticks.push(power + Math.log10(digit))
    }
  } else {
    const rough = (most - least || 1) / 4, power = 10 ** Math.floor(Math.log10(rough))
    const step = power * [1, 2, 5, 10].find(digit => digit * power >= rough * 0.8)
    for (let count = Math.floor(least / step); count * step <= most + pad; count++) ticks.push(count * step)
  }
  return { place, least, most, ticks: ticks.filter(tick => tick >= least - pad && tick <= most + pad) }
}

function scatterMarks(paint, theme, [left, top, right, bottom]) {
  const text = (words, x, y, more) => ({ text: words, x, y, size: 12, fill: theme.muted, ...more })
  const marks = [text(clipped(paint.titles.y, right - left + 46, 15), left - 40, top - 31, { size: 14, fill: theme.ink, bold: true })]
  const rows = [...paint.x.keys()].filter(at => paint.x[at] !== null && paint.y[at] !== null && (!paint.logged || paint.y[at] > 0))
  if (!rows.length) return { marks: [...marks, text("No county has both values.", left - 40, top)], dots: [] }

  const up = at => (paint.logged ? Math.log10(paint.y[at]) : paint.y[at])
  const xs = scaleOf(rows.map(at => paint.x[at]), left, right), ys = scaleOf(rows.map(up), bottom, top, paint.logged)
  marks.push(text(`${paint.logged ? "Log scale. " : ""}Circles are sized by residents.`, left - 40, top - 14))
  for (const tick of ys.ticks) {
    marks.push({ d: `M${left} ${ys.place(tick)}H${right}`, stroke: theme.grid, width: 1 })
    marks.push(text(writeY(paint, paint.logged ? 10 ** tick : tick), left - 5, ys.place(tick) + 4, { align: "right" }))
  }
  for (const tick of xs.ticks) marks.push(text(brief(tick), xs.place(tick), bottom + 16, { align: "center" }))
  marks.push({ d: `M${left} ${bottom}H${right}`, stroke: theme.rule, width: 1 })
  marks.push(text(clipped(paint.titles.x, right - left + 40), (left + right) / 2, bottom + 34, { align: "center", size: 13 }))

  const largest = Math.max(1, ...rows.map(at => paint.residents[at]))
  const dots = rows
    .map(at => ({ at, x: xs.place(paint.x[at]), y: ys.place(up(at)), r: Math.max(1, 14 * Math.sqrt(paint.residents[at] / largest)) }))
    .sort((a, b) => b.r - a.r)
  for (const dot of dots) marks.push({ circle: dot, fill: theme.dots, opacity: rows.length > 400 ? 0.28 : 0.5 })
  if (paint.trend) {
    const { slope, intercept } = paint.trend
    const inside = x => Math.min(Math.max(x, xs.least), xs.most)
    const ends = slope ? [ys.least, ys.most].map(y => inside((y - intercept) / slope)) : [xs.least, xs.most]
    marks.push({ d: `M${ends.map(x => `${xs.place(x)} ${ys.place(intercept + slope * x)}`).join("L")}`, stroke: theme.accent, width: 2 })
  }
  return { marks, dots }
}

function footerMarks({ footer }, theme, { width, height }, withPolicy) {
  const words = [`Source: ${footer.source}`, footer.filters, withPolicy && footer.policy].filter(Boolean).join(". ")
  const mark = footer.synthetic && `${footer.synthetic}. `, indent = width < 640 ? 0 : mark.length * 5.55
  return [
    { text: mark, x: 0, y: height - (width < 640 ? 22 : 5), size: 12, fill: theme.accent, bold: true },
    { text: `${words}.`, x: indent, y: height - 5, size: 12, fill: theme.muted, most: width - indent },
  ]
}

function sceneOf(paint, shapes, theme, layout, view, withPolicy) {
  const transform = transformOf(view, shapes, layout.map)
  const { marks, dots } = scatterMarks(paint, theme, layout.plot)
  const page = [...legendMarks(paint, theme, layout), ...marks, ...footerMarks(paint, theme, layout, withPolicy)]
  return { layout, theme, transform, dots, page, map: mapMarks(paint, shapes, theme, layout.map, transform) }
}

// Drawing a scene

const PATTERNS = { hatch: "M-1 6L6 -1", cross: "M-1 6L6 -1M-1 -1L6 6" }
const patternInk = (name, theme) => (name === "hatch" ? theme.paper : theme.muted)
const patternWidth = name => (name === "hatch" ? 1.3 : 0.5)

function drawMarks(context, marks, theme, density, k = 1) {
  const patterns = Object.fromEntries(Object.entries(PATTERNS).map(([name, d]) => {
    const side = Math.round(5 * density), pen = new OffscreenCanvas(side, side).getContext("2d")
    pen.scale(side / 5, side / 5)
    Object.assign(pen, { strokeStyle: patternInk(name, theme), lineWidth: patternWidth(name) }).stroke(new Path2D(d))
    const pattern = context.createPattern(pen.canvas, "repeat")
    pattern.setTransform(new DOMMatrix().scale(1 / (k * density)))
    return [name, pattern]
  }))
  context.lineJoin = "round"
  for (const mark of marks) {
    context.globalAlpha = mark.opacity ?? 1
    if (mark.fill) context.fillStyle = mark.fill
    if (mark.text !== undefined) {
      context.font = `${mark.bold ? 600 : 400} ${mark.size}px ${FONT}`
      context.textAlign = mark.align ?? "left"
      context.fillText(mark.text, mark.x, mark.y, mark.most)
      continue
    }
    const path = mark.shape?.path ?? new Path2D(mark.d)
    if (mark.circle) path.arc(mark.circle.x, mark.circle.y, mark.circle.r, 0, 2 * Math.PI)
    if (mark.fill) context.fill(path, "evenodd")
    if (mark.pattern) Object.assign(context, { fillStyle: patterns[mark.pattern] }).fill(path, "evenodd")
    if (mark.stroke) Object.assign(context, { strokeStyle: mark.stroke, lineWidth: mark.width / k }).stroke(path)
  }
}

function drawScene(canvas, { layout, theme, transform: { k, x, y }, map, page }, density, top = 0) {
  Object.assign(canvas, { width: layout.width * density, height: (layout.height + top) * density })
  const context = canvas.getContext("2d"), [left, upper, right, lower] = layout.map
  context.setTransform(density, 0, 0, density, 0, top * density)
  context.save()
  context.clip(new Path2D(rectangle(left, upper, right - left, lower - upper)))
  context.transform(k, 0, 0, k, x, y)
  drawMarks(context, map, theme, density, k)
  context.restore()
  drawMarks(context, page, theme, density)
}

function svgOf({ layout, theme, transform: { k, x, y }, map, page }, top) {
  const escaped = words => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;")
  const element = scale => mark => {
    if (mark.text !== undefined) {
      const anchor = { center: "middle", right: "end" }[mark.align] ?? "start"
      return `<text x="${mark.x}" y="${mark.y}" font-size="${mark.size}" font-weight="${mark.bold ? 600 : 400}" text-anchor="${anchor}" fill="${mark.fill}">${escaped(mark.text)}</text>`
    }
    const form = mark.circle ? `circle cx="${mark.circle.x}" cy="${mark.circle.y}" r="${mark.circle.r}"` : `path d="${mark.shape?.d ?? mark.d}"`
    const line = mark.stroke ? ` stroke="${mark.stroke}" stroke-width="${mark.width / scale}"` : ""
    return `<${form} fill="${mark.fill ?? "none"}" opacity="${mark.opacity ?? 1}"${line}/>` + (mark.pattern ? `<${form} fill="url(#${mark.pattern}${scale})"/>` : "")
  }
  const patterns = [k, 1].flatMap(scale => Object.entries(PATTERNS).map(([name, d]) =>
    `<pattern id="${name}${scale}" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="scale(${1 / scale})"><path d="${d}" stroke="${patternInk(name, theme)}" stroke-width="${patternWidth(name)}"/></pattern>`))
  const [left, upper, right, lower] = layout.map
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 ${-top} ${layout.width} ${layout.height + top}" font-family='${FONT}' fill-rule="evenodd" stroke-linejoin="round" style="background:${theme.paper}">
<defs>${patterns.join("")}<clipPath id="map"><path d="${rectangle(left, upper, right - left, lower - upper)}"/></clipPath></defs>
<g clip-path="url(#map)"><g transform="matrix(${k} 0 0 ${k} ${x} ${y})">${map.map(element(k)).join("\n")}</g></g>${page.map(element(1)).join("\n")}</svg>`
}

// Images leave the page, so they are always light and carry the title and the policy.
async function saveImage({ paint, shapes, view, data }, format) {
  const scene = sceneOf(paint, shapes, paint.themes[0], layOut(1100), view, true), top = 40
  scene.page.push({ text: paint.titles.map, x: 0, y: -16, size: 19, bold: true, fill: scene.theme.ink, most: 1100 })
  let blob
  if (format === "svg") {
    blob = new Blob([svgOf(scene, top)], { type: "image/svg+xml" })
  } else {
    const drawn = new OffscreenCanvas(1, 1)
    drawScene(drawn, scene, 2, top)
    const sheet = new OffscreenCanvas(drawn.width + 64, drawn.height + 48).getContext("2d")
    Object.assign(sheet, { fillStyle: scene.theme.paper }).fillRect(0, 0, sheet.canvas.width, sheet.canvas.height)
    sheet.drawImage(drawn, 32, 16)
    blob = await sheet.canvas.convertToBlob()
  }
  const href = URL.createObjectURL(blob)
  Object.assign(document.createElement("a"), { href, download: `${data.key}.${format}` }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// The element

class CountyMap {
  constructor(parent) {
    this.frame = Object.assign(document.createElement("div"), { className: "ut-chart ut-map", map: this })
    this.frame.innerHTML = `<style>${STYLE}</style><canvas role="img"></canvas><canvas aria-hidden="true"></canvas>
      <div class="ut-map-tools"><button class="ut-button" aria-label="Zoom in">+</button><button class="ut-button" aria-label="Zoom out">−</button><button class="ut-button" aria-label="Reset the zoom">↺</button></div>
      <div class="ut-map-tip" hidden></div>`
    parent.append(this.frame)
    ;[this.base, this.top] = this.frame.querySelectorAll("canvas")
    ;[this.tools, this.tip] = this.frame.querySelectorAll("div")
    const [closer, further, reset] = this.tools.children
    closer.onclick = () => this.zoomBy(1.6)
    further.onclick = () => this.zoomBy(1 / 1.6)
    reset.onclick = () => this.moveTo(this.home())
    this.frame.addEventListener("save-image", ({ detail }) => saveImage(this, detail.format))
    this.resizing = new ResizeObserver(() => this.refresh())
    this.slide = parent.closest(".st-key-figure")
    this.resizing.observe(this.slide ?? this.frame)

    this.top.onpointerdown = event => (this.drag = this.onMap(event) && { event, view: this.view })
    this.top.onpointerleave = () => ((this.drag = undefined), this.point())
    this.top.onpointermove = event => {
      const [dx, dy] = this.drag ? [event.offsetX - this.drag.event.offsetX, event.offsetY - this.drag.event.offsetY] : [0, 0]
      if (!this.drag?.moved && Math.hypot(dx, dy) < 4) return this.point(event)
      const { view } = Object.assign(this.drag, { moved: true }), { k } = this.scene.transform
      this.moveTo({ ...view, x: view.x - dx / k, y: view.y - dy / k })
    }
    this.top.onpointerup = event => {
      const at = this.drag?.moved ? -1 : this.countyAt(event)
      this.drag = undefined
      if (at >= 0) this.choose(this.shapes.counties[at].fips)
    }
    // A plain wheel must go on scrolling the page. A pinch on a touchpad arrives with ctrlKey too.
    this.top.addEventListener("wheel", event => {
      if (!(event.ctrlKey || event.metaKey) || !this.onMap(event)) return
      event.preventDefault()
      this.zoomBy(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), event)
    }, { passive: false })
  }

  async update(data, choose) {
    if (this.data && data.chosen && data.chosen !== this.data.chosen) {
      setTimeout(() => document.querySelector(".st-key-profile")?.scrollIntoView({ behavior: "smooth", block: "nearest" }), 200)
    }
    Object.assign(this, { data, choose })
    this.frame.dataset.figure = data.key
    this.base.ariaLabel = data.alt
    const keys = { hint: KEYS_HINT, press: this.press.bind(this), leave: () => ((this.keyed = -1), this.point()) }
    this.frame.dispatchEvent(new CustomEvent("offer-keys", { bubbles: true, detail: { alt: data.alt, ...keys } }))
    this.shapes = await loadShapes(data.shapes)
    if (this.data !== data) return
    if (this.painted !== data.paint) {
      const before = this.paint
      Object.assign(this, { painted: data.paint, paint: JSON.parse(data.paint), stale: true })
      if (!before || before.state !== this.paint.state) this.view = this.home()
    }
    this.refresh()
    // The theme's colours reach the page just after this runs.
    requestAnimationFrame(() => this.refresh())
  }

  // On a slide the map is drawn small and magnified, so that its type grows with it.
  room() {
    const { clientWidth: width, clientHeight: height } = this.slide ?? this.frame
    const scale = this.slide ? Math.max(1, width / SLIDE_WIDTH) : 1
    return { scale, width: Math.floor(width / scale), height: this.slide ? Math.floor(height / scale) : undefined }
  }

  home() {
    const { width, height } = this.room(), { box, states } = this.shapes, area = layOut(width || 900, height).map
    const { x, y, scale } = cameraOn(states[this.paint.state]?.box ?? box, area, this.paint.state ? 1.1 : 1.01)
    return { x, y, zoom: Math.min(scale / cameraOn(box, area, 1.01).scale, MOST_ZOOM) }
  }

  zoomBy(factor, event) {
    const { x, y, zoom } = this.view, next = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM)
    const [fixedX, fixedY] = event ? this.unproject(event) : [x, y]
    this.moveTo({ x: fixedX + ((x - fixedX) * zoom) / next, y: fixedY + ((y - fixedY) * zoom) / next, zoom: next })
  }

  moveTo(view) {
    const [left, top, right, bottom] = this.shapes.box
    this.view = { ...view, x: Math.min(Math.max(view.x, left), right), y: Math.min(Math.max(view.y, top), bottom) }
    this.stale = true
    requestAnimationFrame(() => this.refresh())
  }

  refresh() {
    const { scale, width, height } = this.room(), size = `${scale} ${width} ${height}`
    if (!this.paint || !width || !this.frame.isConnected) return
    const [red, green, blue] = getComputedStyle(this.frame).color.match(/[\d.]+/g).map(Number)
    const theme = this.paint.themes[Number(red + green + blue > 384)]
    if (this.stale || this.scene.theme !== theme || this.size !== size) {
      Object.assign(this, { stale: false, size, density: devicePixelRatio * scale })
      if (this.slide) this.frame.style.cssText = `width: ${width}px; bottom: auto; transform: scale(${scale}); transform-origin: 0 0`
      this.scene = sceneOf(this.paint, this.shapes, theme, layOut(width, height), this.view)
      drawScene(this.base, this.scene, this.density)
      this.tools.style.cssText = `left: ${this.scene.layout.map[2] - 28}px; top: ${this.scene.layout.map[3] - 86}px`
      Object.assign(this.frame.dataset, { zoom: this.view.zoom.toFixed(2), paints: Number(this.frame.dataset.paints ?? 0) + 1 })
    }
    this.point()
  }

  onMap({ offsetX: x, offsetY: y }) {
    const [left, top, right, bottom] = this.scene?.layout.map ?? []
    return x >= left && x <= right && y >= top && y <= bottom
  }

  unproject({ offsetX, offsetY }) {
    const { k, x, y } = this.scene.transform
    return [(offsetX - x) / k, (offsetY - y) / k]
  }

  countyAt(event) {
    if (!this.scene) return -1
    if (!this.onMap(event)) {
      const away = dot => Math.hypot(dot.x - event.offsetX, dot.y - event.offsetY)
      return this.scene.dots.filter(dot => away(dot) <= dot.r + 3).sort((a, b) => away(a) / (a.r + 3) - away(b) / (b.r + 3))[0]?.at ?? -1
    }
    const [x, y] = this.unproject(event), context = this.top.getContext("2d")
    context.resetTransform()
    return this.shapes.counties.findIndex(({ box, path }) =>
      x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3] && context.isPointInPath(path, x, y, "evenodd"))
  }

  press(key, step, say) {
    if (!this.scene) return false
    if (key === "Enter") return this.keyed >= 0 && this.choose(this.shapes.counties[this.keyed].fips), true
    if (key in ZOOM_KEYS) return this.zoomBy(ZOOM_KEYS[key], this.keyed >= 0 ? this.placeOf(this.keyed) : undefined), true
    if (!step) return false
    this.keyed = this.countyToward(step)
    if (!this.onMap(this.placeOf(this.keyed))) this.moveTo({ ...this.view, ...middleOf(this.shapes.counties[this.keyed]) })
    this.point()
    say(this.tip.textContent.replaceAll("\n", ". "))
    return true
  }

  // The next county that way, favouring those in line. The first key finds the chosen one, or the one in the middle.
  countyToward([across, down]) {
    const { counties } = this.shapes, started = this.keyed >= 0
    const start = started ? counties[this.keyed] : counties.find(county => county.fips === this.data.chosen)
    const from = start ? middleOf(start) : this.view
    const costs = counties.map(middleOf).map(({ x, y }) => {
      const ahead = (x - from.x) * across + (y - from.y) * down, aside = Math.abs((x - from.x) * down + (y - from.y) * across)
      return !started ? Math.hypot(ahead, aside) : ahead > aside / 2 ? ahead + 2 * aside : Infinity
    })
    const least = Math.min(...costs)
    return least === Infinity ? this.keyed : costs.indexOf(least)
  }

  placeOf(at) {
    const { k, x, y } = this.scene.transform, middle = middleOf(this.shapes.counties[at])
    return { offsetX: middle.x * k + x, offsetY: middle.y * k + y }
  }

  // Outline the chosen county and the one under the pointer or the keys, on the map and in the scatter alike.
  point(event) {
    if (!this.scene) return
    const { paint, scene, shapes: { counties } } = this, at = event ? this.countyAt(event) : (this.keyed ?? -1)
    const chosen = counties.findIndex(county => county.fips === this.data.chosen)
    const lit = [[chosen, scene.theme.accent], [at, scene.theme.ink]].filter(([row]) => row >= 0)
    const halo = { stroke: scene.theme.paper, width: 4.5 }
    const map = lit.flatMap(([row, stroke]) => [{ shape: counties[row], ...halo }, { shape: counties[row], stroke, width: 2 }])
    const page = lit.flatMap(([row, stroke]) =>
      scene.dots.filter(dot => dot.at === row).map(dot => ({ circle: { ...dot, r: dot.r + 2 }, stroke, width: 2 })))
    drawScene(this.top, { ...scene, map, page }, this.density)
    this.top.style.cursor = at >= 0 ? "pointer" : ""
    this.tip.hidden = at < 0
    if (at < 0) return
    const status = paint.statuses[paint.ownStatus[at]], reason = paint.reasons[paint.reason[at]]
    const value = paint.y[at] === null ? "" : `${writeY(paint, paint.y[at], figures)} `
    const remark = reason ? `(${status}: ${reason})` : value ? "" : status
    const lines = [`${paint.titles.x}: ${paint.x[at] === null ? "no value" : figures(paint.x[at])}`, `${paint.titles.y}: ${value}${remark}`]
    this.tip.textContent = [counties[at].name, ...(status ? lines : [])].join("\n")
    event ??= this.placeOf(at)
    const flips = event.offsetX > scene.layout.width - 320
    this.tip.style.cssText = `top: ${event.offsetY + 14}px; ${flips ? `right: ${scene.layout.width - event.offsetX + 12}px` : `left: ${event.offsetX + 12}px`}`
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const map = parentElement.querySelector(".ut-map")?.map ?? new CountyMap(parentElement)
  map.update(data, fips => setTriggerValue("clicked", fips))
  // Streamlit also calls this when a rerun overtakes the last, with the element still in place.
  return () => map.frame.isConnected || map.resizing.disconnect()
}
