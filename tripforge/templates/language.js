// The page's own words, in English or Chinese. The address chooses, or else the browser's language. Needs address.js.

function pageLanguage() {
  return (address.get("lang") || navigator.language).startsWith("zh") ? "zh" : "en";
}

const say = (english, chinese) => document.documentElement.lang === "zh" ? chinese : english;
const figure = number => number.toLocaleString("en");
const counted = (count, one, several = `${one}s`) => `${figure(count)} ${count === 1 ? one : several}`;

function showLanguage() {
  document.documentElement.lang = pageLanguage();
}

function switchLanguage() {
  address.set({lang: pageLanguage() === "zh" ? "en" : "zh"}, {replace: true});
}

showLanguage();
address.onChange(showLanguage);
