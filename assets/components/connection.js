// Says when the server is lost, and takes the page up again, with what was typed, when it is back.

const GRACE_MS = 2000
const LOST =
  "Undertold isn't answering. Keep this tab open: what you typed is still here, and the page goes on once it is back. " +
  "If it has been started again, open its new link in another tab."

function watch(app) {
  const watcher = {}
  const notice = Object.assign(document.createElement("div"), { className: "ut-lost", role: "alert" })
  let waiting = null
  let opener = null
  app.addEventListener("click", ({ target }) => target.closest("[role=dialog]") || (opener = target.closest("button")), true)

  new MutationObserver(() => {
    if (app.dataset.testConnectionState !== "CONNECTED") {
      waiting ??= setTimeout(() => document.body.append(Object.assign(notice, { textContent: LOST })), GRACE_MS)
    } else if (waiting) {
      clearTimeout(waiting)
      waiting = null
      notice.remove()
      // A new server knows none of this page's callbacks, fragments or dialogs until it has run the page. Any run but
      // the one that its own button starts would close a dialog, and with it what was typed there.
      const editing = document.querySelector("[data-testid=stDialog] [data-testid=stForm]")
      requestAnimationFrame(() => (editing ? opener?.click() : watcher.rerun()))
    }
  }).observe(app, { attributeFilter: ["data-test-connection-state"] })
  return watcher
}

export default function ({ setTriggerValue }) {
  const app = document.querySelector("[data-testid=stApp]")
  app.watcher ??= watch(app)
  app.watcher.rerun = () => setTriggerValue("back", Date.now())
}
