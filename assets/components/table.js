// A result's table, as a real one. st.dataframe paints a canvas, and gives a screen reader only the cells in view.

const BATCH = 100
const FEW_ROWS = 15
const LONG_TEXT = 60
const collator = new Intl.Collator("en", { numeric: true })

// Reads the formats of st.column_config that the pages use.
function writer({ name, numeric, format, step }) {
  if (!numeric) return value => (typeof value === "boolean" ? (value ? "Yes" : "No") : String(value))
  const [, sign, digits = 6, kind] = format?.match(/^%(\+?)(?:\.(\d+))?([fg])$/) ?? []
  const places = count => ({ minimumFractionDigits: count, maximumFractionDigits: count })
  const options = { useGrouping: format === "localized", signDisplay: sign ? "exceptZero" : "negative" }
  if (format === "percent") Object.assign(options, { style: "percent" }, places(step ? Math.max(0, Math.round(-Math.log10(step)) - 2) : 2))
  else if (kind === "f") Object.assign(options, places(digits))
  else if (kind === "g") options.maximumSignificantDigits = digits
  else options.maximumFractionDigits = format ? 3 : 4
  const usual = new Intl.NumberFormat("en-US", options), mayShrink = format !== "percent" && kind !== "f"
  // A very small p must not be read as zero.
  const least = 10 ** -digits
  if (kind === "f" && /(^|_)[pq]$/.test(name)) return value => (value < least ? `< ${usual.format(least)}` : usual.format(value))
  return value => (mayShrink && value && Math.abs(value) < (kind || !format ? 1e-4 : 1e-3) ? value.toExponential(1) : usual.format(value))
}

class Table {
  constructor(parent) {
    this.search = make("input", { type: "search", oninput: () => this.list() })
    this.count = make("span", { role: "status" })
    this.tools = make("div", { className: "ut-rows-tools" }, make("label", {}, "Find in the table", this.search), this.count)
    this.grid = make("table")
    this.more = make("button", { className: "ut-button", onclick: () => this.extend(Infinity) })
    this.window = make("div", { className: "ut-rows-window", role: "group", tabIndex: 0 }, this.grid)
    this.window.onscroll = ({ target: { scrollTop, scrollHeight, clientHeight } }) => scrollHeight - scrollTop < 2 * clientHeight && this.extend(BATCH)
    this.key = make("ul", { className: "ut-notes" })
    parent.append(make("div", { className: "ut-rows", table: this }, this.tools, this.window, this.key, this.more))
  }

  update({ title, columns }) {
    if (this.sent === title + columns) return
    Object.assign(this, { sent: title + columns, columns: JSON.parse(columns), order: undefined, lines: undefined, body: make("tbody") })
    for (const column of this.columns) {
      const write = writer(column)
      // JSON has no infinity, so it arrives as a word.
      if (column.numeric) column.values = column.values.map(value => (value === null ? null : Number(value)))
      column.text = row => (column.values[row] === null ? "–" : write(column.values[row]))
      const longest = column.values.reduce((most, value) => Math.max(most, value?.length ?? 0), 0)
      column.look = column.alignment ?? (column.numeric ? "right" : longest > LONG_TEXT ? "long" : "left")
      column.head = make("th", { scope: "col", className: `ut-${column.look}` }, make("button", { onclick: () => this.sort(column) }, column.label))
      // Room for long text in about two lines.
      if (column.look === "long") column.head.style.minWidth = `${Math.min(longest / 2, 70)}ch`
    }
    this.rows = [...(this.columns[0]?.values.keys() ?? [])]
    this.window.ariaLabel = title
    const head = make("thead", {}, make("tr", {}, ...this.columns.map(column => column.head)))
    this.grid.replaceChildren(make("caption", { className: "ut-unseen" }, `${title}. A column's heading sorts by it.`), head, this.body)
    this.key.replaceChildren(...this.columns.filter(({ help }) => help).map(({ label, help }) => make("li", {}, make("b", {}, `${label}: `), help)))
    this.tools.hidden = this.rows.length <= FEW_ROWS
    if (this.tools.hidden) this.search.value = ""
    this.list()
  }

  // Up, then down, then as it came.
  sort(column) {
    const sign = this.order?.column !== column ? 1 : this.order.sign > 0 ? -1 : 0
    this.order = sign ? { column, sign } : undefined
    for (const { head } of this.columns) head.ariaSort = head === column.head && sign ? (sign > 0 ? "ascending" : "descending") : null
    this.list()
  }

  list() {
    const words = this.search.value.toLowerCase().match(/\S+/g) ?? []
    if (words.length) this.lines ??= this.rows.map(row => this.columns.map(({ text }) => text(row)).join(" ").toLowerCase())
    this.listed = this.rows.filter(row => words.every(word => this.lines[row].includes(word)))
    if (this.order) {
      const { column: { values, numeric }, sign } = this.order, compare = numeric ? (a, b) => a - b : collator.compare
      this.listed.sort((a, b) => (values[a] === null) - (values[b] === null) || sign * compare(values[a], values[b]))
    }
    const [found, all] = [this.listed, this.rows].map(rows => rows.length.toLocaleString("en-US"))
    this.count.textContent = words.length ? `${found} of ${all} rows` : `${all} rows`
    this.more.textContent = `List all ${found} rows`
    this.body.replaceChildren()
    this.window.scrollTop = 0
    this.extend(BATCH)
  }

  extend(most) {
    const done = this.body.rows.length, next = new DocumentFragment()
    for (const row of this.listed.slice(done, done + most)) {
      const cells = this.columns.map(({ text, look, names }) =>
        names && text(row) ? make("th", { className: `ut-${look}`, scope: "row" }, text(row)) : make("td", { className: `ut-${look}` }, text(row)))
      next.append(make("tr", {}, ...cells))
    }
    this.body.append(next)
    if (document.activeElement === this.more) this.window.focus()
    this.more.hidden = this.body.rows.length === this.listed.length
  }
}

export default function ({ data, parentElement }) {
  const table = parentElement.querySelector(".ut-rows")?.table ?? new Table(parentElement)
  table.update(data)
}
