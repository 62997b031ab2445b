// Runs before each of our components. Passes a click on an image button to the figure that it names.
if (!window.undertoldSaves) {
  window.undertoldSaves = true
  document.addEventListener("click", ({ target }) => {
    const { saves, format } = target.dataset ?? {}
    if (!saves) return
    document.querySelector(`[data-figure="${saves}"]`)?.dispatchEvent(new CustomEvent("save-image", { detail: { format } }))
  })
}
