// Runs before each of a talk's components. The audience's window and the console speak over a channel that never
// leaves this browser, so nobody else's screen can follow it or drive it.

const KEYS = {
  ArrowRight: "next", ArrowDown: "next", PageDown: "next", " ": "next",
  ArrowLeft: "previous", ArrowUp: "previous", PageUp: "previous",
  Home: "first", End: "last", b: "blank", ".": "blank", r: "restore",
}
const STEERED = "input, select, [role=slider], [role=radio], [role=radiogroup], [role=tab], [role=grid], canvas, .ut-steered"
const OPEN = "[role=listbox], [role=menu], [role=dialog], [data-testid=stPopoverBody], :popover-open"

const channelFor = study => new BroadcastChannel(`undertold-talk-${study}`)

// A button that was clicked gives up the focus, or the space bar would press it again.
function button(label, act) {
  return make("button", { className: "ut-button", onclick: ({ detail, target }) => (detail && target.blur(), act()) }, label)
}

function sceneMenu(go) {
  return make("select", { className: "ut-button", ariaLabel: "Scene", onchange: ({ target }) => go(target.selectedIndex) })
}

function fillMenu(menu, slides, at) {
  const titles = slides.map(({ title }, place) => (place && place < slides.length - 1 ? `${place} of ${slides.length - 2}: ${title}` : title))
  if (menu.titles !== (menu.titles = titles.join("\n"))) menu.replaceChildren(...titles.map(title => make("option", {}, title)))
  menu.selectedIndex = at
}

// Names what a key asks of the talk, unless the key belongs to whatever has the focus.
function commandFor(event, keys) {
  const { target } = event, key = event.key?.length === 1 ? event.key.toLowerCase() : event.key
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector(OPEN)) return
  if (target.matches("textarea, [contenteditable], input:is([type=text], [type=number], [type=search]):not([role=combobox])")) return
  // A clicker sends the page keys, and must go on working after a control has been used.
  if (key === "PageDown" || key === "PageUp") return keys[key]
  if (target.matches("[role=combobox], select")) return
  if (target.closest(STEERED) && (key.length > 1 || key === " ") && key !== "Escape") return
  if (key === " ") return target.closest("button, a, summary") ? undefined : event.shiftKey ? "previous" : "next"
  return keys[key]
}

function onKeys(keys, act, signal) {
  addEventListener("keydown", event => {
    const command = commandFor(event, keys)
    if (!command) return
    // Streamlit has uses of its own for some letters.
    event.preventDefault()
    event.stopImmediatePropagation()
    if (!event.repeat) act(command)
  }, { capture: true, signal })
}

const openConsole = link => open(link, "undertold-console", "popup,width=1180,height=760")
