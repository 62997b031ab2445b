// The answer buttons and their keys. One answer travels at a time, with the question that it belongs to, and the next
// is taken only once the server has saved it: so a held key or a quick second press can't code a narrative unseen.

const PATIENCE_MS = 5000
const BREAK_AFTER_MS = 30 * 60 * 1000
const BUTTONS = [
  { key: "1", label: "Present", do: "answer", value: "present" },
  { key: "2", label: "Absent", do: "answer", value: "absent" },
  { key: "3", label: "Can't tell", do: "answer", value: "unclear" },
  { key: "S", label: "Skip", do: "answer", value: "skipped", title: "Leave this one to someone else" },
  { key: "B", label: "Back", do: "back", title: "Change your last answer" },
  { key: "H", label: "Hide", do: "hide", title: "Hide the text and take a break" },
]

function mount(parent) {
  const desk = Object.assign(document.createElement("div"), { className: "ut-desk" })
  desk.innerHTML = `<div class="ut-desk-head"><b></b><span></span></div><progress></progress>
    <div class="ut-desk-keys"></div><p role="status"></p>`
  for (const spec of BUTTONS) {
    const button = Object.assign(document.createElement("button"), { className: "ut-button", title: spec.title ?? "" })
    button.innerHTML = `<span>${spec.label}</span><kbd aria-hidden="true">${spec.key}</kbd>`
    button.ariaKeyShortcuts = spec.key
    button.dataset.do = spec.value ?? spec.do
    button.onclick = event => event.detail < 2 && desk.act(spec)
    desk.querySelector(".ut-desk-keys").append(button)
  }
  desk.onKey = event => {
    const typing = event.target.closest?.("input, textarea, [contenteditable]")
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return
    const spec = BUTTONS.find(({ key }) => key === event.key.toUpperCase())
    if (spec && !desk.querySelector(`[data-do=${spec.value ?? spec.do}]`).disabled) desk.act(spec)
  }
  document.addEventListener("keydown", desk.onKey)
  parent.append(desk)
  return desk
}

export default function ({ data, parentElement, setTriggerValue }) {
  const desk = parentElement.querySelector(".ut-desk") ?? mount(parentElement)
  const status = desk.querySelector("[role=status]")
  const asking = Boolean(data.task)

  if (desk.dataset.turn !== data.turn) {
    clearTimeout(desk.waiting)
    desk.waiting = null
    desk.since = asking ? (desk.since ?? Date.now()) : null
    const tired = asking && Date.now() - desk.since > BREAK_AFTER_MS
    status.textContent = data.status + (tired ? " You have been reading for half an hour; H hides the text." : "")
    if (desk.hiding && !data.hidden) setTriggerValue("act", { do: "hide", sent: Date.now() })
    else desk.hiding = false
    if (asking && desk.dataset.record !== data.task.record) desk.closest("[data-testid=stMain]")?.scrollTo({ top: 0 })
  }
  Object.assign(desk.dataset, { turn: data.turn, record: data.task?.record ?? "", busy: Boolean(desk.waiting) })
  desk.classList.toggle("ut-desk-hidden", data.hidden || Boolean(desk.hiding))
  desk.querySelector("b").textContent = data.question
  desk.querySelector(".ut-desk-head span").textContent = data.progress
  Object.assign(desk.querySelector("progress"), { max: 1, value: data.fraction, ariaLabel: data.progress })
  for (const button of desk.querySelectorAll("button")) {
    const does = button.dataset.do
    button.disabled = { back: !data.canGoBack || data.hidden, hide: !asking && !data.hidden }[does] ?? !asking
    button.ariaPressed = does === data.mine ? "true" : null
  }
  desk.querySelector("[data-do=hide] span").textContent = data.hidden ? "Show the text" : "Hide"

  desk.act = spec => {
    const action = spec.do === "hide" && data.hidden ? "show" : spec.do
    if (action === "hide") {
      // The text goes at once, whatever the server is doing.
      desk.hiding = true
      desk.classList.add("ut-desk-hidden")
    }
    if (desk.waiting || (desk.hiding && action === "answer")) return
    if (action === "show") desk.hiding = false
    desk.dataset.busy = true
    desk.waiting = setTimeout(() => {
      desk.waiting = null
      desk.dataset.busy = false
      if (action === "answer") status.textContent = "Not saved yet: the server has not replied. Answer again when it is back."
    }, PATIENCE_MS)
    setTriggerValue("act", { do: action, value: spec.value, task: data.task, sent: Date.now() })
  }

  return () => {
    // Streamlit also calls this when a rerun overtakes the last, with the element still in place.
    if (desk.isConnected) return
    clearTimeout(desk.waiting)
    document.removeEventListener("keydown", desk.onKey)
  }
}
