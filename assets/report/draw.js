// Mounts the dashboard's components on a page that has no server. `mountChart` and `mountMap` are defined above.

const PRINT_WIDTH = 900
// Below these widths a figure's labels collide: one with a column of names beside it, and any other.
const LEAST_LABELLED = 740, LEAST_WIDTH = 480

window.undertoldPlotly = Promise.resolve(window.Plotly)
// The map's canvas goes to the printer as it is, so it needs more dots than an ordinary screen has.
window.devicePixelRatio = Math.max(devicePixelRatio, 2)
const outlines = document.getElementById("shapes")
const shapes = outlines && URL.createObjectURL(new Blob([outlines.textContent], { type: "application/json" }))

const painted = holder => new Promise(resolve => {
  new MutationObserver(resolve).observe(holder, { subtree: true, attributeFilter: ["data-paints"] })
})

async function still(holder, { data, layout }, className, width) {
  const svg = await Plotly.toImage({ data, layout }, { format: "svg", imageDataOnly: true, width, height: layout.height })
  const copy = Object.assign(document.createElement("div"), { className, role: "img" })
  copy.ariaLabel = holder.querySelector("[role=img]").ariaLabel
  copy.append(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement)
  return copy
}

// A browser lays a page out for paper without waiting for scripts, so each chart has a twin that simply scales.
async function addForPaper(holder, { data, layout }) {
  const white = { ...layout, paper_bgcolor: "#fff", plot_bgcolor: "#fff" }
  holder.after(await still(holder, { data, layout: white }, "on-paper", Math.max(PRINT_WIDTH, layout.meta.minWidth)))
  holder.classList.add("on-screen")
}

// A phone first shows the whole figure, small. Enlarged, it scrolls sideways.
async function addForPhone(holder, figure) {
  const button = Object.assign(document.createElement("button"), { className: "ut-button enlarge", textContent: "Enlarge" })
  button.ariaPressed = false
  button.onclick = () => (button.ariaPressed = holder.parentElement.classList.toggle("enlarged"))
  holder.before(await still(holder, figure, "whole", figure.layout.meta.minWidth))
  holder.after(button)
}

// Plotly measures each label once, so the font must be there first.
await Promise.allSettled([...document.fonts].map(font => font.load()))
for (const [at, holder] of document.querySelectorAll(".chart").entries()) {
  const { figure, paint, ...about } = JSON.parse(holder.querySelector("script").textContent)
  const inReport = figure && holder.closest("figure")
  if (inReport) {
    const { minWidth, ...meta } = figure.layout.meta ?? {}
    figure.layout.meta = { ...meta, minWidth: minWidth ? Math.max(minWidth, LEAST_LABELLED) : LEAST_WIDTH }
  }
  const data = { ...about, key: `figure-${at}`, figure: JSON.stringify(figure), paint: JSON.stringify(paint), shapes }
  const done = painted(holder)
  ;(paint ? mountMap : mountChart)({ data: { ...data, clickable: false }, parentElement: holder, setTriggerValue() {} })
  await done
  if (!inReport) continue
  // What scrolls sideways must be within the keyboard's reach.
  holder.querySelector(".ut-chart").tabIndex = 0
  await addForPaper(holder, figure)
  if (holder.querySelector(".ut-scrolls")) await addForPhone(holder, figure)
}
document.documentElement.dataset.drawn = ""

let opened = []
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll("details:not([open], .long)")]
  for (const panel of opened) panel.open = true
})
addEventListener("afterprint", () => opened.forEach(panel => (panel.open = false)))
