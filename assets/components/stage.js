// The bar under the slide, the keys that step through a talk, and the audience's end of the console's channel.

const STAGE_KEYS = { ...KEYS, c: "controls", f: "fill", Escape: "escape" }
// Browsers let a hidden tab run its timers once a minute.
const COOKIE_SECONDS = 150
const LONGEST_WAIT = 2000

class Stage {
  constructor(parent, data) {
    Object.assign(this, { data, at: data.at, stopping: new AbortController(), channel: channelFor(data.study) })
    const named = (label, command) => button(label, () => this.act(command))
    this.menu = sceneMenu(at => (this.menu.blur(), this.go(at)))
    this.controls = named("Controls", "controls")
    this.cover = make("div", { className: "ut-blank", hidden: true, onclick: () => this.act("blank") })
    this.said = make("span", { className: "ut-unseen", role: "status" })
    this.bar = make("nav", { className: "ut-bar", ariaLabel: "Talk", stage: this },
      make("span", { className: "ut-synthetic", hidden: !data.mark }, data.mark),
      make("span", { className: "ut-help" }, data.help), this.said,
      named("Back", "previous"), this.menu, named("Next", "next"), this.controls,
      ...(data.console ? [button("Console", () => openConsole(data.console))] : []), named("End", "end"))
    parent.append(this.bar)
    document.body.append(this.cover)
    onKeys(STAGE_KEYS, command => this.act(command), this.stopping.signal)
    addEventListener("pagehide", () => this.channel.postMessage({ gone: true }), { signal: this.stopping.signal })
    addEventListener("popstate", event => event.isTrusted && this.retrace(event), { capture: true, signal: this.stopping.signal })
    this.channel.onmessage = ({ data: { command, key, link } }) => command && this.act(command, key ?? link)
    this.beat = setInterval(() => this.mark(COOKIE_SECONDS), 20_000)
    this.mark(COOKIE_SECONDS)
    this.showControls(false)
  }

  update(data) {
    this.data = data
    // After several quick steps, the answers to the earlier ones must not pull the count back.
    const place = data.slides.findIndex(slide => slide.key === this.wanted)
    if (!this.waiting && (place === data.at || place < 0)) this.wanted = undefined
    if (!this.wanted) this.at = data.at
    fillMenu(this.menu, data.slides, this.at)
    this.said.textContent = this.menu.value
    if (data.onward && !this.wanted) this.go(data.at)
    this.report()
  }

  act(command, value) {
    const { slides, aside } = this.data, blank = !this.cover.hidden
    if (command === "hello") return this.report()
    // Any step first brings the screen back, so that the talk can't move on unseen.
    if (blank && ["next", "previous", "escape", "blank"].includes(command)) this.cover.hidden = true
    else if (command === "blank") this.cover.hidden = false
    else if (command === "next") this.go(this.at + 1)
    else if (command === "previous") this.go(aside ? this.at : this.at - 1)
    else if (command === "first") this.go(0)
    else if (command === "last") this.go(slides.length - 1)
    else if (command === "restore") this.go(this.at)
    else if (command === "scene") this.go(slides.findIndex(slide => slide.key === value))
    else if (command === "aside") this.visit(value, slides[this.at].key)
    else if (command === "controls") this.showControls(this.controls.ariaExpanded !== "true")
    else if (command === "fill") document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()
    else if (command === "escape" && this.controls.ariaExpanded === "true") this.showControls(false)
    else if (command === "escape" || command === "end") this.end()
    this.report()
  }

  go(at) {
    const slide = this.data.slides[at]
    if (!slide) return
    this.menu.selectedIndex = this.at = at
    this.visit(slide.link, slide.key)
  }

  visit(link, key) {
    const address = new URL(link, location.href)
    address.searchParams.set("scene", (this.wanted = key))
    address.searchParams.set("cue", "step")
    this.cover.hidden = true
    this.showControls(false)
    this.move(address)
  }

  // A clicker can outrun Streamlit, so a move waits for the one before and only the latest is made.
  move(address) {
    clearTimeout(this.waiting)
    const busy = this.left === this.data.visit || document.querySelector("[data-test-script-state=running]")
    if (busy && performance.now() < this.moved + LONGEST_WAIT) return (this.waiting = setTimeout(() => this.move(address), 25))
    Object.assign(this, { waiting: undefined, left: this.data.visit, moved: performance.now() })
    if (!this.bar.contains(document.activeElement)) document.activeElement?.blur()
    openAddress(address, "replaceState")
  }

  // Quick steps leave addresses in the history that mix two scenes, so the real Back button goes to a scene as saved.
  retrace(event) {
    event.stopImmediatePropagation()
    const at = this.data.slides.findIndex(slide => slide.key === new URLSearchParams(location.search).get("scene"))
    this.go(at < 0 ? this.at : at)
  }

  showControls(open) {
    this.controls.ariaExpanded = open
    document.documentElement.classList.toggle("ut-controls", open)
  }

  mark(seconds) {
    if (this.data.cookie) document.cookie = `${this.data.cookie}=on; max-age=${seconds}; path=/; samesite=strict`
  }

  report() {
    if (!this.stopping.signal.aborted) {
      this.channel.postMessage({ at: this.data.slides[this.at]?.key, blank: !this.cover.hidden, aside: this.data.aside })
    }
  }

  end() {
    this.mark(0)
    if (document.fullscreenElement) document.exitFullscreen()
    this.move(new URL(this.data.end, location.href))
  }

  close() {
    if (this.stopping.signal.aborted) return
    this.stopping.abort()
    clearInterval(this.beat)
    clearTimeout(this.waiting)
    this.channel.postMessage({ gone: true })
    this.channel.close()
    this.cover.remove()
    this.bar.remove()
  }
}

export default function ({ data, parentElement }) {
  const stage = parentElement.querySelector(".ut-bar")?.stage ?? new Stage(parentElement, data)
  stage.update(data)
  return () => stage.close()
}
