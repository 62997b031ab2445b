// Runs before each figure's component. A figure that sends `offer-keys` gets a stop for the Tab key, and a voice for
// screen readers. Its `press(key, step, say)` says whether it used the key; `step` is an arrow's [across, down].
if (!window.undertoldSteering) {
  window.undertoldSteering = true
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }

  document.addEventListener("offer-keys", ({ target: frame, detail: { alt, hint, press, leave } }) => {
    const part = (className, more) =>
      frame.querySelector(`.${className}`) ?? frame.appendChild(Object.assign(document.createElement("span"), { className }, more))
    const voice = part("ut-unseen", { role: "status" })
    // The figure outlasts a rerun, so it can say what a control has changed.
    if (frame.offered && frame.offered !== alt) voice.textContent = alt
    frame.offered = alt
    part("ut-keys").textContent = hint
    // Under any other role, a screen reader would keep the arrow keys for itself.
    Object.assign(frame, { tabIndex: 0, role: hint ? "application" : "img", ariaRoleDescription: "chart", ariaLabel: alt, ariaDescription: hint })
    // After a mouse's click, the arrows must go on scrolling the page or stepping through the talk.
    frame.onfocus = () => frame.classList.toggle("ut-steered", frame.matches(":focus-visible"))
    frame.onblur = frame.onpointerdown = () => (frame.classList.remove("ut-steered"), leave())
    frame.onkeydown = event => {
      if (!frame.classList.contains("ut-steered") || event.ctrlKey || event.metaKey || event.altKey) return
      if (event.key === "Escape") leave()
      else if (press(event.key, ARROWS[event.key], words => (voice.textContent = words))) event.preventDefault()
    }
  })
}
