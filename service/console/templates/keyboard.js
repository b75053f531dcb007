// A letter only chooses. Recording takes Ctrl+Enter, so that a slip of the finger settles no case.
addEventListener("keydown", (event) => {
  const form = document.querySelector("#review");
  if (event.ctrlKey || event.metaKey || event.altKey) {
    if (event.key === "Enter") form?.requestSubmit();
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase());
  if (!control || event.target.matches("textarea, select")) return;
  event.preventDefault();
  control.click();
  form?.note.focus();
});
