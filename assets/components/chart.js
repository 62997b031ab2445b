// One Plotly chart that stays mounted between reruns. st.plotly_chart builds a new one for every change, reports
// no clicks on heatmap cells, and can't be asked for an image.

const SVG = "http://www.w3.org/2000/svg"
const EDGE = 18
const MOST_ZOOM = 1.5
const LEAST_HEIGHT = 300
const LEAST_ROW = 16
const LEAST_PLOT = 220

function loadPlotly(url) {
  window.undertoldPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: url, onload: () => resolve(window.Plotly) })
    script.onerror = () => {
      window.undertoldPlotly = undefined
      reject(new Error("The chart library could not be loaded"))
    }
    document.head.append(script)
  })
  return window.undertoldPlotly
}

function isDark(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g).map(Number)
  return red + green + blue > 384
}

// On a slide, a figure is drawn small and magnified, so that its type grows with it, until it fills the room.
// Rows may close up a little to fit. Past that the figure scrolls, since smaller type couldn't be read.
function fitSlide({ clientWidth: width, clientHeight: room }, { height, margin, meta, ...axes }) {
  const pixel = Math.max(1, Math.min(innerWidth / 1280, innerHeight / 720))
  const forRows = [axes.yaxis, axes.yaxis2].map(({ ticktext = [], domain: [from, to] = [0, 1] } = {}) =>
    margin.t + margin.b + (LEAST_ROW * ticktext.length) / (to - from))
  const least = Math.min(height, Math.max(LEAST_HEIGHT, 0.7 * height, ...forRows))
  const zoom = Math.max(pixel, Math.min(MOST_ZOOM * pixel, room / least, width / Math.max(meta?.minWidth ?? 0, 680)))
  return { zoom, height: Math.floor(Math.max(least, Math.min(room / zoom, 1.6 * height))) }
}

// Keeps a tall heatmap's column names in view, by pinning a copy of them to the top of the window.
function pinHeader(frame, plot, height) {
  const pinned = frame.querySelector(".ut-pinned")
  pinned.replaceChildren()
  pinned.style.cssText = ""
  const names = plot.querySelector(".subplot.xy .xaxislayer-above")
  if (!height || !names) return
  const top = plot.querySelector(".draglayer .xy .nsewdrag").y.baseVal.value - height
  const copy = document.createElementNS(SVG, "svg")
  copy.setAttribute("viewBox", `0 ${top} ${plot.clientWidth} ${height}`)
  copy.setAttribute("width", plot.clientWidth)
  copy.setAttribute("height", height)
  copy.append(names.cloneNode(true))
  pinned.append(copy)
  pinned.style.cssText = `top: 0; margin: ${top}px 0 ${-top - height}px; height: ${height}px`
}

// Images leave the page, so they are always light and carry the title and the policy.
async function saveImage(Plotly, data, format, shownWidth) {
  const { data: traces, layout } = JSON.parse(data.figure)
  const escape = words => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;")
  layout.title.text = layout.title.text.replace(/<br>|$/, end => (data.policy ? ` ${escape(data.policy)}.` : "") + end)
  const size = { width: Math.max(shownWidth, layout.meta?.minWidth ?? 0, 1000), height: layout.height }
  const plot = await Plotly.toImage({ data: traces, layout }, { format: "svg", imageDataOnly: true, ...size })

  const lines = data.title.match(/\S.{0,99}(?=\s|$)|\S{1,100}/g) ?? []
  const top = EDGE + 24 * lines.length + 8
  const [width, height] = [size.width + 2 * EDGE, size.height + top + EDGE / 2]
  const heading = lines.map((line, at) => `<text x="${EDGE}" y="${EDGE + 18 + 24 * at}">${escape(line)}</text>`)
  const { paper_bgcolor: paper, font } = layout.template.layout
  const svg = `<svg xmlns="${SVG}" width="${width}" height="${height}"><rect width="100%" height="100%" fill="${paper}"/>
    <g font-family="Helvetica, Arial, sans-serif" font-size="18" font-weight="bold" fill="${font.color}">${heading.join("")}</g>
    <g transform="translate(${EDGE} ${top})">${plot}</g></svg>`
  let href = `data:image/svg+xml,${encodeURIComponent(svg)}`
  if (format === "png") {
    const image = Object.assign(new Image(), { src: href })
    await image.decode()
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * height })
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
    href = canvas.toDataURL()
  }
  Object.assign(document.createElement("a"), { href, download: `${data.key}.${format}` }).click()
}

const speaks = trace => trace.visible === true && !["skip", "none"].includes(trace.hoverinfo)

// The marks that have something to say when pointed at, as rows of a grid: a heatmap's own rows, or else one a mark.
function marksOf(plot) {
  const rows = [], cells = new Map()
  // Plotly's own copy of the traces has their defaults filled in and their arrays decoded.
  for (const trace of plot._fullData?.filter(speaks) ?? []) {
    const mark = (pointNumber, pick) => ({
      curveNumber: trace.index, pointNumber, subplot: trace.xaxis + trace.yaxis,
      custom: trace.customdata && pick(trace.customdata), words: Array.isArray(trace.hovertext) ? pick(trace.hovertext) : undefined,
    })
    if (trace.type === "heatmap") {
      trace.z.forEach((values, row) => values.forEach((value, column) => {
        if (value === null && !trace.hoverongaps) return
        if (!cells.has(row)) cells.set(row, [])
        cells.get(row)[column] = mark([row, column], grid => grid[row][column])
      }))
    } else {
      for (let at = 0; at < trace._length; at++) {
        const next = mark(at, list => list[at]), repeats = next.words && next.words === rows.at(-1)?.[0].words
        if (trace.x?.[at] !== null && trace.y?.[at] !== null && !repeats) rows.push([next])
      }
    }
  }
  return [...[...cells].sort(([a], [b]) => a - b).map(([, row]) => row.filter(Boolean)), ...rows]
}

// The arrow keys do what pointing does, and Enter what a click does.
function keysOf(frame, plot) {
  let row, column, mark, reading
  const leave = () => {
    if (mark && plot._fullLayout) window.Plotly.Fx.unhover(plot)
    mark = undefined
    clearTimeout(reading)
  }
  const press = (key, step, say) => {
    if (key === "Enter") return mark && frame.choose(mark.custom), true
    const rows = step || key === "Home" || key === "End" ? marksOf(plot) : []
    if (!rows.length) return false
    const [across, down] = step ?? [0, key === "Home" ? -Infinity : Infinity], isGrid = rows.some(marks => marks.length > 1)
    if (!mark) row = column = 0
    if (mark || key === "End") {
      row = Math.max(0, Math.min(row + down + (isGrid ? 0 : across), rows.length - 1))
      column = Math.max(0, Math.min(column + across, rows[row].length - 1))
    }
    mark = rows[row][column]
    const { curveNumber, pointNumber, subplot } = mark
    const places = plot.calcdata[curveNumber], middle = (edges, at) => (edges[at] + edges[at + 1]) / 2
    // Plotly finds a heatmap's cell, or every line's point at one x, only by its place.
    const target = Array.isArray(pointNumber) ? [{ curveNumber, xval: middle(places[0].x, pointNumber[1]), yval: middle(places[0].y, pointNumber[0]) }]
      : plot._fullLayout.hovermode === "x unified" ? { xval: places[pointNumber].x } : [{ curveNumber, pointNumber }]
    window.Plotly.Fx.hover(plot, target, subplot)
    clearTimeout(reading)
    // Plotly may wait up to 50 ms before it draws a label.
    reading = setTimeout(() => {
      const texts = [...plot.querySelectorAll(".hoverlayer text")]
      const lines = texts.flatMap(text => (text.querySelector(".line") ? [...text.querySelectorAll(".line")] : text))
      say(lines.map(line => line.textContent).join(", ").replaceAll(",,", ","))
      texts[0]?.scrollIntoView({ block: "nearest", inline: "nearest" })
    }, 80)
    return true
  }
  return { press, leave }
}

export default function ({ data, parentElement, setTriggerValue }) {
  let frame = parentElement.querySelector(".ut-chart")
  if (!frame) {
    frame = Object.assign(document.createElement("div"), { className: "ut-chart", role: "img" })
    frame.innerHTML = '<div class="ut-pinned" aria-hidden="true"></div><div class="ut-plot" aria-hidden="true"></div>'
    parentElement.append(frame)
    frame.keys = keysOf(frame, frame.querySelector(".ut-plot"))
    frame.addEventListener("save-image", ({ detail }) => frame.save(detail.format))
    frame.resizing = new ResizeObserver(() => frame.draw?.())
    frame.resizing.observe(frame)
  }
  const plot = frame.querySelector(".ut-plot")
  frame.dataset.figure = data.key
  frame.ariaLabel = data.alt
  frame.choose = custom => data.clickable && custom !== undefined && setTriggerValue("clicked", custom)
  frame.classList.toggle("ut-clickable", data.clickable)
  frame.save = async format => saveImage(await loadPlotly(data.library), data, format, frame.clientWidth)

  frame.draw = async () => {
    // A queued draw may run after the chart has left the page, where it has no width and no colour.
    if (!frame.clientWidth) return
    const dark = isDark(frame)
    const onSlide = frame.closest(".st-key-figure")
    const wanted = `${dark} ${frame.clientWidth} ${onSlide && frame.clientHeight} ${data.figure}`
    if (frame.drawn === wanted) return
    frame.drawn = wanted
    frame.keys.leave()
    const figure = JSON.parse(dark ? data.figure.replace(/#[0-9a-f]{6}/g, colour => data.dark[colour] ?? colour) : data.figure)
    if (onPhone()) fitPhone(figure, frame.clientWidth)
    const { minWidth = 0, stickyHeader = 0 } = figure.layout.meta ?? {}
    const { zoom, height } = onSlide && !onPhone() ? fitSlide(frame, figure.layout) : { zoom: 1, height: figure.layout.height }
    const room = Math.floor(frame.clientWidth / zoom), scrolls = minWidth > room
    Object.assign(figure.layout, { width: Math.max(room, minWidth), height })
    frame.style.overflowX = scrolls ? "auto" : ""
    frame.classList.toggle("ut-scrolls", scrolls && !onSlide)
    plot.style.height = `${height}px`
    if (onSlide) Object.assign(plot.style, { width: `${figure.layout.width}px`, transform: `scale(${zoom})`, transformOrigin: "0 0" })
    const Plotly = await loadPlotly(data.library)
    if (frame.drawn !== wanted) return
    // A slide draws one kind of figure after another, and each would inherit the last one's margins.
    await Plotly[data.afresh ? "newPlot" : "react"](plot, figure.data, figure.layout, { displayModeBar: false, showTips: false })
    if (!frame.isConnected) return
    // On a phone, long names either side can leave no room between them.
    const lacking = LEAST_PLOT - plot._fullLayout._size.w
    if (scrolls && !onSlide && lacking > 0) await Plotly.relayout(plot, { width: figure.layout.width + lacking })
    pinHeader(frame, plot, scrolls || onSlide ? 0 : stickyHeader)
    const hint = plot._fullData.some(speaks) ? `Arrow keys read each value${data.clickable ? "; Enter opens it" : ""}.` : ""
    frame.dispatchEvent(new CustomEvent("offer-keys", { bubbles: true, detail: { alt: frame.ariaLabel, hint, ...frame.keys } }))
    plot.removeAllListeners("plotly_click")
    plot.on("plotly_click", ({ points: [point] }) => frame.choose(point.customdata))
    frame.dataset.paints = Number(frame.dataset.paints ?? 0) + 1
  }
  // The theme's colours reach the page just after this runs.
  frame.draw()
  requestAnimationFrame(() => frame.draw())

  return () => {
    // Streamlit also calls this when a rerun overtakes the last, with the element still in place.
    if (frame.isConnected) return
    frame.resizing.disconnect()
    window.Plotly?.purge(plot)
  }
}
