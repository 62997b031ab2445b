// The sidebar's filters, a line each. Streamlit's own lists take twice the room, and redraw the whole page before
// they tell the server of a click.

const FEW_LEVELS = 10
const GAP = 4

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b)
const chosenOf = key => new URLSearchParams(location.search).getAll(key).filter(Boolean)

// Opens over the sidebar, so that the chart can be watched while levels are ticked.
function listUnder(opener, title, fill) {
  const list = make("div", { className: "ut-levels", popover: "auto", role: "group", ariaLabel: title })
  opener.popoverTargetElement = list
  list.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return
    fill(list)
    const { left, width } = opener.closest(".ut-filters").getBoundingClientRect(), { top, bottom } = opener.getBoundingClientRect()
    const below = innerHeight - bottom, fits = below > Math.min(top, 70 + 29 * list.querySelectorAll("label, li").length)
    const side = fits ? `top: ${bottom + GAP}px` : `bottom: ${innerHeight - top + GAP}px`
    list.style.cssText = `left: ${left}px; width: ${width}px; ${side}; max-height: ${(fits ? below : top) - 3 * GAP}px`
  })
  list.onkeydown = event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (!step || event.target.type === "radio") return
    const stops = [...list.querySelectorAll("input, button")].filter(stop => stop.offsetParent)
    stops[stops.indexOf(event.target) + step]?.focus()
    event.preventDefault()
  }
  list.addEventListener("focusout", ({ relatedTarget: next }) => next && next !== opener && !list.contains(next) && list.hidePopover())
  return list
}

// Gives a search box for a long list. Enter takes the first match.
function searchOf(items, title) {
  const search = make("input", { type: "search", placeholder: "Find", ariaLabel: `Find in ${title}`, autofocus: true })
  search.oninput = () => items.forEach(item => (item.hidden = !item.textContent.toLowerCase().includes(search.value.trim().toLowerCase())))
  search.addEventListener("keydown", ({ key }) => key === "Enter" && search.value && items.find(item => !item.hidden)?.firstChild.click())
  return items.length > FEW_LEVELS ? [search] : []
}

function levelsRow(key, { title, levels }, filters) {
  const single = filters.data.held, value = make("span")
  const opener = make("button", { className: "ut-field" }, make("span", { className: "ut-unseen" }, `${title}: `), value)
  let boxes = []
  const show = () => {
    const chosen = chosenOf(key)
    opener.title = chosen.join(", ")
    opener.classList.toggle("ut-set", chosen.length > 0)
    value.textContent = chosen.length > 2 ? `${chosen.length} of ${levels.length}` : opener.title || "All"
    for (const box of boxes) box.checked = box.level === undefined ? !chosen.length : chosen.includes(box.level)
  }
  const set = ticked => filters.set({ [key]: ticked.flatMap(box => box.level ?? []) })
  const list = listUnder(opener, title, () => {
    boxes = (single ? [undefined, ...levels] : levels).map(level => make("input", {
      type: single ? "radio" : "checkbox", name: key, level,
      onclick: ({ detail }) => {
        set(boxes.filter(box => box.checked))
        if (single && detail) list.hidePopover()
      },
    }))
    const items = boxes.map(box => make("label", {}, box, box.level ?? "All"))
    const all = make("button", { onclick: () => set(boxes.filter(box => box.checked || !box.parentElement.hidden)) }, "Tick all")
    const none = make("button", { onclick: () => set([]) }, "Untick all")
    list.replaceChildren(...searchOf(items, title), make("div", {}, ...items), ...(single ? [] : [make("p", {}, all, none)]))
    show()
  })
  return { parts: [opener, list], show, opener }
}

function spanRow(key, { title, levels }, filters) {
  const ends = ["from", "to"].map(end =>
    make("select", { className: "ut-field", ariaLabel: `${title} ${end}` }, ...levels.map(year => make("option", {}, year))))
  for (const end of ends) {
    end.onchange = () => {
      // An end that passes the other takes it along.
      const span = ends.map(one => (ends[0].selectedIndex > ends[1].selectedIndex ? end : one).value)
      filters.set({ [key]: same(span, [levels[0], levels.at(-1)]) ? [] : span })
    }
  }
  const show = () => {
    const chosen = chosenOf(key), places = chosen.length ? chosen.map(year => levels.indexOf(year)) : [0, levels.length - 1]
    ends.forEach((end, at) => {
      end.selectedIndex = Math[at ? "max" : "min"](...places)
      end.classList.toggle("ut-set", chosen.length > 0)
    })
  }
  return { parts: [make("div", { className: "ut-span" }, ends[0], make("span", { ariaHidden: true }, "to"), ends[1])], show }
}

class Filters {
  rows = new Map()

  constructor(parent) {
    const clear = () => this.set(Object.fromEntries(this.keys.map(key => [key, null])))
    this.clear = make("button", { className: "ut-link", ariaLabel: "Clear the filters", onclick: clear }, "Clear")
    this.note = make("p", {}, "Only those that the published tables hold.")
    this.lines = make("div")
    this.adder = make("button", { className: "ut-link" }, "Filter by another column")
    const columns = listUnder(this.adder, "Other columns", () => {
      const add = key => (columns.hidePopover(), (this.opening = key), this.set({ [key]: [] }))
      const items = this.data.others.map(([key, title]) => make("li", {}, make("button", { onclick: () => add(key) }, title)))
      columns.replaceChildren(...searchOf(items, "other columns"), make("ul", {}, ...items))
    })
    parent.append(make("div", { className: "ut-filters", role: "group", ariaLabel: "Filters", filters: this },
      make("header", {}, make("b", {}, "Filters"), this.clear), this.note, this.lines, this.adder, columns))
  }

  // Takes each column's levels, or null to be rid of it. One that was asked for keeps its line by an empty value.
  set(changes) {
    const address = new URL(location.href)
    for (const [key, levels] of Object.entries(changes)) {
      address.searchParams.delete(key)
      for (const level of levels?.length === 0 && !this.data.rows[key]?.usual ? [""] : levels ?? []) address.searchParams.append(key, level)
    }
    if (address.href !== location.href) openAddress(address)
    this.show()
  }

  update(data) {
    Object.assign(this, { data, keys: Object.keys(data.rows) })
    const lines = Object.entries(data.rows).map(([key, row]) => this.line(key, row))
    // Putting a line back would close its list, so only those that come or go are touched.
    for (const line of [...this.lines.children]) if (!lines.includes(line)) line.remove()
    lines.forEach((line, at) => line.isConnected || this.lines.insertBefore(line, this.lines.children[at] ?? null))
    this.note.hidden = !data.held
    this.adder.hidden = !data.others.length
    this.show()
    if (this.opening in data.rows) {
      this.rows.get(this.opening).opener?.focus()
      this.rows.get(this.opening).opener?.click()
      this.opening = undefined
    }
  }

  line(key, { disabled = false, ...row }) {
    if (!same(this.rows.get(key)?.described, [row, this.data.held])) {
      const made = (row.span ? spanRow : levelsRow)(key, row, this)
      const element = make("div", { className: "ut-filter" }, make("span", { ariaHidden: true }, row.title), ...made.parts)
      element.dataset.key = key
      this.rows.set(key, { ...made, element, described: [row, this.data.held] })
    }
    const { element, opener } = this.rows.get(key)
    if (opener) opener.disabled = disabled
    return element
  }

  show() {
    for (const key of this.keys) this.rows.get(key).show()
    this.clear.ariaDisabled = !this.keys.some(key => new URLSearchParams(location.search).has(key))
  }
}

export default function ({ data, parentElement }) {
  const filters = parentElement.querySelector(".ut-filters")?.filters ?? new Filters(parentElement)
  filters.update(data)
}
