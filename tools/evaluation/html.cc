#include "tools/evaluation/html.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "common/base/lines.h"
#include "common/base/text.h"

namespace symbio {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #fff;
  --card: #f1f3f5; --ink: #1b1f24; --faint: #59626c; --rule: #d3d8de; --mark: #0072b2; }
@media (prefers-color-scheme: dark) { :root { --page: #14171b;
  --card: #20252b; --ink: #e7eaee; --faint: #9ea8b3; --rule: #3a424b; --mark: #56b4e9; } }
body { max-width: 62rem; margin: 0 auto; padding: 1rem; background: var(--page); color: var(--ink);
  font: 1rem/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .3rem; }
p, dt, th, small { color: var(--faint); }
dl, .gallery { display: grid; gap: .6rem; }
dl { grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)); }
.gallery { grid-template-columns: repeat(auto-fill, minmax(14rem, 1fr)); }
dl div, figure { margin: 0; padding: .6rem; border-radius: .4rem; background: var(--card); }
dt, figcaption { font-size: .85rem; }
dd { margin: 0; font-size: 1.5rem; font-weight: 600; }
img { display: block; width: 100%; height: 12rem; object-fit: contain; margin-bottom: .4rem; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .4rem; border-bottom: 1px solid var(--rule); text-align: left; }
th, .number { overflow-wrap: normal; }
.number { text-align: right; }
td.number { white-space: nowrap; }
.bar { width: 25%; }
.bar div { height: .6rem; background: var(--mark); }
@media (max-width: 36rem) { .bar { display: none; } table { font-size: .85rem; } }
summary { padding: .6rem .4rem; color: var(--mark); cursor: pointer; }
svg { width: 100%; max-width: 26rem; }
svg text { fill: var(--faint); font-size: 12px; }
svg line { stroke: var(--rule); }
svg .ideal { stroke: var(--faint); stroke-dasharray: 4; }
svg polyline { fill: none; stroke: var(--mark); }
svg circle { fill: var(--mark); }
</style>
)";

}  // namespace

std::string HtmlText(std::string_view text) {
  return absl::StrReplaceAll(
      CheckUtf8(text).ok() ? Printable(text) : absl::CHexEscape(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string HtmlPage(std::string_view title, std::string_view body) {
  return absl::StrCat(kHead, "<title>", HtmlText(title), "</title>\n</head>\n<body>\n<h1>",
                      HtmlText(title), "</h1>\n", body, "</body>\n</html>\n");
}

}  // namespace symbio
