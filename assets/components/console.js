// The console's buttons and clock. It holds no place of its own: it shows the one that the audience's window reports.

class Remote {
  constructor(parent, data) {
    Object.assign(this, { data, stopping: new AbortController(), channel: channelFor(data.study) })
    const send = (command, more) => this.channel.postMessage({ command, ...more })
    this.send = send
    this.menu = sceneMenu(at => (this.menu.blur(), send("scene", { key: this.data.slides[at].key })))
    this.blank = button("Blank the screen", () => send("blank"))
    this.live = [button("Back", () => send("previous")), this.menu, button("Next", () => send("next")), this.blank,
      button("Return to the scene", () => send("restore"))]
    this.start = button("Open the audience's window", () => open(this.data.start, "undertold-stage", "popup,width=1280,height=720"))
    this.clock = Object.assign(button("0:00", () => ((this.began = Date.now()), this.tick())), { title: "Restart the clock" })
    this.status = make("p", { role: "status" })
    this.bar = make("nav", { className: "ut-remote", ariaLabel: "Talk", remote: this }, ...this.live, this.start, this.clock, this.status)
    parent.append(this.bar)
    onKeys(KEYS, send, this.stopping.signal)
    this.channel.onmessage = ({ data: report }) => report.command || this.show(report)
    this.ticking = setInterval(() => this.tick(), 500)
    this.show({ gone: true })
    send("hello")
  }

  update(data, tell) {
    Object.assign(this, { data, tell })
    if (data.aside && data.aside !== this.sent) this.send("aside", { link: (this.sent = data.aside) })
    this.show(this.report)
  }

  show(report) {
    const { gone, at, blank, aside } = (this.report = report)
    fillMenu(this.menu, this.data.slides, Math.max(this.data.slides.findIndex(slide => slide.key === at), 0))
    for (const control of this.live) control.disabled = Boolean(gone)
    this.start.hidden = !gone
    this.blank.textContent = blank ? "Show the screen" : "Blank the screen"
    const seen = blank ? "a blank screen" : aside ? "their word" : "the scene"
    this.status.textContent = gone ? "No window is showing the talk." : `The audience sees ${seen}. Share their window, never this one.`
    if (gone) return
    this.began ??= Date.now()
    if (this.tell && at !== this.told) this.tell((this.told = at))
  }

  tick() {
    const seconds = Math.floor((Date.now() - (this.began ?? Date.now())) / 1000)
    this.clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`
  }

  close() {
    this.stopping.abort()
    clearInterval(this.ticking)
    this.channel.close()
    this.bar.remove()
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const remote = parentElement.querySelector(".ut-remote")?.remote ?? new Remote(parentElement, data)
  remote.update(data, at => setStateValue("at", at))
  return () => remote.close()
}
