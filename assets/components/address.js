// Streamlit takes this for the Back button: it runs the page at the address, and sets every bound control from it.
function openAddress(address, how = "pushState") {
  history[how]({}, "", address)
  dispatchEvent(new PopStateEvent("popstate"))
}
