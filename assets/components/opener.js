// The button that opens the presenter's console.
export default function ({ data, parentElement }) {
  parentElement.querySelector("button")?.remove()
  parentElement.append(button("Open the presenter's console", () => openConsole(data.link)))
}
