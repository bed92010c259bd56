// Keeps what is typed across reloads, and checks a part without leaving the page. The pages work without it.
const draftKey = (field) => `${location.pathname} ${field.type === "radio" ? field.form.id : field.id}`;

function restoreDrafts() {
  for (const field of document.querySelectorAll("[data-draft]")) {
    const draft = sessionStorage.getItem(draftKey(field));
    if (draft === null) continue;
    if (field.type === "radio") field.checked = field.value === draft;
    else field.value = draft;
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-draft]")) sessionStorage.setItem(draftKey(target), target.value);
});

// Enter moves through a vector's empty boxes before it checks them.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".entries input")) return;
  const boxes = [...event.target.form.querySelectorAll(".entries input")];
  const empty = boxes.slice(boxes.indexOf(event.target) + 1).find((box) => !box.value);
  if (empty) {
    event.preventDefault();
    empty.focus();
  }
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".part")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const response = await fetch(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  if (!response?.ok) return form.submit();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focus = page.querySelector("[autofocus]");
  document.getElementById("work").replaceWith(page.getElementById("work"));
  restoreDrafts();
  focus?.focus();
  document.getElementById("spoken").textContent = document.querySelector(`#${form.id} .feedback`).textContent;
});

restoreDrafts();
