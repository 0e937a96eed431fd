// Keeps a page current, and sends forms without leaving it. All HTML comes from the server's
// templates; this file writes nothing but text of its own.

const SILENCE_MS = 15000; // the server speaks at least every 5 s
const main = document.querySelector("main");
const connection = document.querySelector("#connection");
const toast = document.querySelector("#toast");

// Updating in place, so that focus, scrolling and what was typed all survive.

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return localized(template.content);
}

function localized(root) {
  for (const time of root.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.title = moment.toLocaleString();
    if ("clock" in time.dataset) {
      time.textContent = moment.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
    }
  }
  return root;
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function morphChildren(parent, fresh) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const wanted = [...fresh.childNodes].map((node) => morph(spare.get(keyOf(node))?.shift(), node));
  for (const node of [...spare.values()].flat()) node.remove();

  let at = parent.firstChild;
  for (const node of wanted) {
    // Moving an element would take its focus away, so its neighbours move instead.
    while (node instanceof Element && node.parentNode === parent && at !== node) {
      at = at.nextSibling;
      at.previousSibling.remove();
    }
    if (node === at) at = at.nextSibling;
    else parent.insertBefore(node, at);
  }
}

function morph(node, fresh) {
  if (!node) return fresh;
  if (!(node instanceof Element)) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
  } else if (!("keep" in node.dataset) && !node.isEqualNode(fresh)) {
    for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (name === "open" || name === "aria-busy") continue;
      if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
      else node.removeAttribute(name);
    }
    morphChildren(node, fresh);
  }
  return node;
}

// Following the server.

let source, timer, settleTimer, failures = 0;

function scroller() {
  const marked = main.querySelector("[data-follow]");
  return marked?.dataset.follow === "page" ? document.scrollingElement : marked;
}

function approvals() {
  return [...main.querySelectorAll("[value=approve]")].map(({ form }) => form.dataset.key).join();
}

// A tap meant for one approval must not land on another that has just taken its place.
function settle() {
  main.classList.add("settling");
  clearTimeout(settleTimer);
  settleTimer = setTimeout(() => main.classList.remove("settling"), 400);
}

function apply(update) {
  if (update.reload) return location.reload();
  const box = scroller();
  const atEnd = box && box.scrollHeight - box.scrollTop - box.clientHeight < 80;
  if (update.log !== undefined) {
    document.querySelector("#log").append(parse(update.log));
    main.dataset.cursor = update.cursor;
  }
  const before = approvals();
  if (update.main) morphChildren(main, parse(update.main));
  if (approvals() !== before) settle();
  if (atEnd && (update.log || update.main)) box.scrollTop = box.scrollHeight;
  moveOn();
}

function moveOn() {
  const onward = main.querySelector("a[data-onward]");
  if (onward) location.replace(onward.href);
}

function disconnect() {
  source?.close();
  clearTimeout(timer);
}

function connect() {
  disconnect();
  // A browser allows six connections to a server, so tabs out of sight give theirs up.
  if (!main.dataset.live || document.hidden) return;
  const url = new URL(main.dataset.live + location.search, location.origin);
  if (main.dataset.cursor) url.searchParams.set("since", main.dataset.cursor);
  source = new EventSource(url);
  timer = setTimeout(dropped, SILENCE_MS);
  source.onerror = dropped;
  source.onmessage = ({ data }) => {
    clearTimeout(timer);
    timer = setTimeout(dropped, SILENCE_MS);
    failures = 0;
    connection.hidden = true;
    apply(JSON.parse(data));
  };
}

function dropped() {
  disconnect();
  connection.hidden = false;
  timer = setTimeout(connect, Math.min(300 * 2 ** failures++, 5000) * (0.5 + Math.random()));
}

// Forms. A refusal is shown in the form, and everything typed stays.

const idempotencyKeys = new WeakMap();
let toastTimer;

function tell(text) {
  toast.textContent = text ?? "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 4000);
}

async function send(form, submitter) {
  if (!idempotencyKeys.has(form)) {
    idempotencyKeys.set(form, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  }
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    body: new URLSearchParams(new FormData(form, submitter)),
    headers: { "X-Requested-With": "console", "Idempotency-Key": idempotencyKeys.get(form) },
  });
  if (response.status < 500) idempotencyKeys.delete(form);
  if (!response.ok) return (await response.json()).detail;

  const done = submitter?.dataset.done ?? form.dataset.done;
  const next = response.headers.get("Location");
  if (!next) {
    showPage(await response.text()); // it holds a secret, so it has no address of its own
  } else if (main.dataset.live && next === location.pathname) {
    if ("clears" in form.dataset) form.reset();
    tell(done);
    connect();
  } else {
    if (done) sessionStorage.setItem("done", done);
    location.assign(next);
  }
}

function showPage(html) {
  const fresh = localized(new DOMParser().parseFromString(html, "text/html").querySelector("main"));
  main.replaceChildren(...fresh.childNodes);
  main.dataset.live = fresh.dataset.live ?? "";
  main.focus();
  scrollTo(0, 0);
  connect();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const place = form.querySelector(".refusal");
  place.textContent = "";
  form.ariaBusy = "true";
  const refusal = await send(form, event.submitter).catch(
    () => "No answer from the server. Check your connection and try again.",
  );
  form.ariaBusy = null;
  if (!refusal) return;
  if (!form.isConnected) return tell(refusal);
  place.textContent = refusal;
  place.scrollIntoView({ block: "nearest" });
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.querySelector("button.primary")?.click();
  }
});

document.addEventListener("click", ({ target }) => {
  const text = target.closest("[data-copy]")?.previousElementSibling;
  if (!text) return;
  getSelection().selectAllChildren(text); // plain http has no clipboard
  navigator.clipboard?.writeText(text.textContent).then(() => tell("Copied."));
});

document.addEventListener("visibilitychange", connect);
addEventListener("online", connect);
addEventListener("pagehide", disconnect);

localized(main);
tell(sessionStorage.getItem("done"));
sessionStorage.removeItem("done");
const box = scroller();
if (box && !location.search) box.scrollTop = box.scrollHeight;
moveOn();
connect();
