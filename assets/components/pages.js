// The sidebar's list of pages. Streamlit's own is drawn again at every click on anything, and is no list to a screen
// reader.

const PHONE = "(max-width: 768px)"

// The study and the filters go along to every page.
function aim(list) {
  const { keys, prefix } = list.carried
  const query = new URLSearchParams([...new URLSearchParams(location.search)].filter(([key]) => keys.includes(key) || key.startsWith(prefix)))
  for (const link of list.querySelectorAll("a")) link.search = query
}

function follow(list, event) {
  const link = event.target.closest("a")
  aim(list)
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return
  event.preventDefault()
  if (matchMedia(PHONE).matches) document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click()
  if (!link.ariaCurrent) openAddress(link.href)
}

export default function ({ data, parentElement }) {
  let list = parentElement.querySelector(".ut-pages")
  if (!list) {
    list = parentElement.appendChild(make("nav", { className: "ut-pages", ariaLabel: "Pages", onclick: event => follow(list, event) }))
    for (const approach of ["pointerenter", "pointerdown", "focusin"]) list.addEventListener(approach, () => aim(list))
  }
  if (list.listed !== (list.listed = JSON.stringify(data.sections))) {
    list.replaceChildren(...data.sections.flatMap(([name, pages]) => [
      make("p", { ariaHidden: true }, name),
      make("ul", { ariaLabel: name }, ...pages.map(([address, title]) => make("li", {}, make("a", { href: `./${address}`, address }, title)))),
    ]))
  }
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.address === data.open ? "page" : null
  list.carried = data.carried
  aim(list)
}
