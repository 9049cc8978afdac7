// A map drawn from coordinates alone: each day's route in its colour, over the city's other places as faint dots.

const MAP = {width: 300, height: 240, margin: 18};
const KM_A_DEGREE = 111.2;
const ON_TOP = ".stay, .changed";  // a hotel is not hidden by its breakfast
const DAY_HUES = [215, 25, 150, 300, 55, 185, 345];

const dayColour = day => `--day:hsl(${DAY_HUES[day % DAY_HUES.length]} 65% 48%)`;

// Fits the positions into the map, north up, at one scale in both directions.
function projection(positions) {
  const [latitudes, longitudes] = [0, 1].map(axis => positions.map(position => position[axis]));
  const middle = values => (Math.min(...values) + Math.max(...values)) / 2;
  const extent = values => Math.max(Math.max(...values) - Math.min(...values), 0.01);
  const [latitude, longitude] = [latitudes, longitudes].map(middle);
  const narrowing = Math.cos(latitude * Math.PI / 180);
  const scale = Math.min(
    (MAP.width - 2 * MAP.margin) / (extent(longitudes) * narrowing), (MAP.height - 3 * MAP.margin) / extent(latitudes));
  return {
    pixelsAKm: scale / KM_A_DEGREE,
    point: position => [
      MAP.width / 2 + (position[1] - longitude) * narrowing * scale,
      (MAP.height - MAP.margin) / 2 - (position[0] - latitude) * scale,
    ].map(pixels => pixels.toFixed(1)),
  };
}

function planMap(tracks, places) {
  const located = tracks.map(track => ({...track, stops: track.stops.filter(stop => stop.position)}));
  const positions = located.flatMap(track => track.stops.map(stop => stop.position));
  if (!positions.length) return aside(say("No map: no coordinates are known for these places.", "没有地图：这些地点没有坐标。"));
  const {point, pixelsAKm} = projection(positions);
  const dots = located.flatMap(track => track.stops.map(stop => stopDot(stop, track, point)));
  const frame = {class: "map", viewBox: `0 0 ${MAP.width} ${MAP.height}`, role: "img", "aria-label": say("Map", "地图")};
  return svg("svg", frame,
    svg("path", {class: "city", d: [...places.values()].map(place => `M${point(place)}h0`).join("")}),
    located.map((track, index) => route(track, located[index - 1], point)),
    dots.sort((one, other) => one.matches(ON_TOP) - other.matches(ON_TOP)),
    scaleBar(pixelsAKm));
}

// A day sets out from where the day before ended.
function route(track, before, point) {
  const lastNight = before?.day === track.day - 1 ? before.stops.slice(-1) : [];
  const points = [...lastNight, ...track.stops].map(stop => point(stop.position)).join(" ");
  return svg("polyline", {points, style: dayColour(track.day)});
}

function stopDot(stop, track, point) {
  const [cx, cy] = point(stop.position);
  return svg("circle", {cx, cy, r: 4.5, class: `${sortOf(stop)} ${track.classOf?.(stop) ?? ""}`},
    svg("title", {}, `${dayName(track.day)} ${timeOf(stop)} ${placeOf(stop)}`));
}

function scaleBar(pixelsAKm) {
  const km = [500, 200, 100, 50, 20, 10, 5, 2, 1].find(length => length * pixelsAKm <= MAP.width / 3) ?? 0.2;
  const y = MAP.height - 8;
  return svg("g", {class: "scale"},
    svg("path", {d: `M8 ${y - 4}v4h${km * pixelsAKm}v-4`}),
    svg("text", {x: 12 + km * pixelsAKm, y}, `${km} km`),
    svg("text", {x: MAP.width - 8, y, "text-anchor": "end"}, say("↑ N", "↑ 北")));
}
