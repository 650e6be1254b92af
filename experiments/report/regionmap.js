"use strict";

// Draws each region map from the JSON inside it; regionmap.go gives the format.
// Text from the results only ever goes into textContent.
for (const root of document.querySelectorAll(".map")) regionMap(root);

function regionMap(root) {
  const data = JSON.parse(root.querySelector("script").textContent);
  const [slider, button, status, canvas, pointed, reasons] =
    ["input", "button", "output", "canvas", ".pointed", "tbody"].map((selector) => root.querySelector(selector));
  const snapshots = data.snapshots.map((snapshot) => ({ ...snapshot, regions: snapshot.regions.map(unpack) }));
  const mixed = snapshots.flatMap((snapshot, i) => (snapshot.regions.some((r) => r.chosen && r.kind.name === "old") ? [i] : []));

  let capacity = 1;
  const indexes = new Set();
  for (const region of snapshots.flatMap((snapshot) => snapshot.regions)) {
    indexes.add(region.index);
    capacity = Math.max(capacity, region.used);
  }
  const places = new Map([...indexes].sort((a, b) => a - b).map((index, place) => [index, place]));
  const columns = Math.max(32, 2 ** Math.ceil(Math.log2(Math.sqrt(2 * places.size))));
  const side = Math.max(4, Math.floor(1792 / columns));
  canvas.width = columns * side;
  canvas.height = Math.ceil(places.size / columns) * side;

  slider.max = snapshots.length - 1;
  slider.value = mixed[0] ?? 0;
  slider.addEventListener("input", show);
  button.hidden = mixed.length === 0;
  button.addEventListener("click", () => {
    slider.value = mixed.find((i) => i > slider.valueAsNumber) ?? mixed[0];
    show();
  });
  canvas.addEventListener("pointermove", (event) => {
    const cell = canvas.clientWidth / columns;
    const place = Math.floor(event.offsetY / cell) * columns + Math.floor(event.offsetX / cell);
    const region = snapshots[slider.value].regions.find((r) => places.get(r.index) === place);
    pointed.textContent = region ? describe(region) : "";
  });
  show();

  function unpack([index, kind, used, live, cards, predicted, chosen, reason]) {
    const known = (value) => (value < 0 ? NaN : value);
    return {
      index, used, kind: data.kinds[kind], live: known(live), cards: known(cards),
      predicted: known(predicted) / 1e6, chosen: chosen === 1, reason: data.reasons[reason],
    };
  }

  function show() {
    const { gc, time, pause, regions } = snapshots[slider.value];
    const chosen = regions.filter((region) => region.chosen).length;
    status.textContent = `Collection ${gc} at ${time.toFixed(2)} ${data.unit}: ${pause && pause + "; "}${chosen} of ${regions.length} regions chosen.`;
    slider.setAttribute("aria-valuetext", status.textContent);
    pointed.textContent = "";
    paint(regions);
    explain(regions);
  }

  function paint(regions) {
    const context = canvas.getContext("2d");
    const gap = Math.ceil(side / 14);
    const size = side - 2 * gap;
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.lineWidth = gap;
    for (const region of regions) {
      const place = places.get(region.index);
      const x = (place % columns) * side + gap;
      const y = Math.floor(place / columns) * side + gap;
      const fill = (bytes, alpha) => {
        const height = size * Math.min(1, bytes / capacity);
        context.globalAlpha = alpha;
        context.fillRect(x, y + size - height, size, height);
      };
      context.fillStyle = region.kind.colour;
      fill(capacity, region.kind.name === "free" ? 1 : 0.15);
      fill(region.used, 0.35);
      fill(Number.isNaN(region.live) ? region.used : region.live, 1);
      if (region.chosen) context.strokeRect(x, y, size, size);
    }
  }

  // Lists the regions that share a choice and its reason as one row, with their sums.
  function explain(regions) {
    const groups = new Map();
    for (const region of regions.filter((r) => r.chosen || r.reason)) {
      const key = JSON.stringify([region.chosen, region.kind.name, region.reason]);
      const group = groups.get(key) ?? { ...region, count: 0, used: 0, live: 0, cards: 0, predicted: 0 };
      for (const field of ["used", "live", "cards", "predicted"]) group[field] += region[field];
      group.count++;
      groups.set(key, group);
    }
    reasons.replaceChildren();
    for (const group of [...groups.values()].sort((a, b) => b.chosen - a.chosen)) {
      const row = reasons.insertRow();
      for (const text of [group.chosen ? "yes" : "no", group.kind.name, group.reason, group.count, ...amounts(group)]) {
        row.insertCell().textContent = text ?? "–";
      }
    }
  }

  // Gives the bytes used and live, the cards and the predicted cost as text, or null where unknown.
  function amounts({ used, live, cards, predicted }) {
    const bytes = (n) => (n < 2 ** 20 ? `${Math.round(n / 1024)} KiB` : `${(n / 2 ** 20).toFixed(1)} MiB`);
    const known = (value, text) => (Number.isNaN(value) ? null : text);
    return [bytes(used), known(live, bytes(live)), known(cards, `${cards}`), known(predicted, `${predicted.toFixed(3)} ${data.unit}`)];
  }

  function describe(region) {
    const names = ["used", "live", "remembered cards", "predicted"];
    const facts = amounts(region).flatMap((text, i) => (text ? [`${text} ${names[i]}`] : []));
    const choice = (region.chosen ? "Chosen" : "Not chosen") + (region.reason && `: ${region.reason}`);
    return `Region ${region.index}, ${region.kind.name}: ${facts.join(", ")}. ${choice}.`;
  }
}
