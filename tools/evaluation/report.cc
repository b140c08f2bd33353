#include "tools/evaluation/report.h"

#include <unistd.h>

#include <cerrno>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/evaluation/figures.h"
#include "tools/evaluation/html.h"
#include "tools/evaluation/mistakes.h"
#include "tools/evaluation/reliability_plot.h"

namespace symbio {
namespace {

constexpr int kMistakesShown = 24;
constexpr int kPairsShown = 15;
constexpr int kClassesUnfolded = 20;

// The model's labels, as markup.
using Labels = std::vector<std::string>;

std::string Section(std::string_view heading, std::string_view lead, std::string_view content) {
  return absl::StrCat("<h2>", heading, "</h2>\n<p>", lead, "</p>\n", content);
}

std::string Table(std::string_view header, std::span<const std::string> rows) {
  return absl::StrCat("<table>\n<tr>", header, "</tr>\n<tr>", absl::StrJoin(rows, "</tr>\n<tr>"),
                      "</tr>\n</table>\n");
}

std::string Overview(const EvaluationOptions& options, const Outcomes& outcomes) {
  std::string boxes = options.boxes.send ? "with the boxes that it has" : "without boxes";
  if (options.boxes.jitter > 0)
    boxes += ", each edge moved by up to " + Percent(options.boxes.jitter);
  std::string html =
      absl::StrCat("<p>The test split of ", HtmlText(options.data.string()), ", ", boxes, ".");
  if (!options.unknown.empty())
    absl::StrAppend(&html, " Strangers from ", HtmlText(options.unknown.string()), ".");
  if (outcomes.images_trained_on > 0)
    html += " <b>The model trained on some of these photos, so the figures flatter it.</b>";
  html += "</p>\n<dl>\n";
  for (const auto& [name, value] : Headlines(Summarise(outcomes)))
    absl::StrAppend(&html, "<div><dt>", name, "</dt><dd>", value, "</dd></div>\n");
  return html + "</dl>\n";
}

std::string Classes(const Outcomes& outcomes, const Labels& labels) {
  std::vector<std::string> rows;
  for (const ClassTally& tally : TallyClasses(outcomes)) {
    rows.push_back(absl::StrFormat(
        R"(<td>%1$s</td><td class="number">%2$d of %3$d</td><td class="number">%4$s</td>)"
        R"(<td class="bar"><div style="width:%4$s"></div></td>)",
        labels[tally.label], tally.right, tally.objects, Percent(tally.accuracy())));
  }
  constexpr std::string_view kHeader =
      R"(<th>Label</th><th class="number">Right</th><th class="number">Accuracy</th>)"
      R"(<th class="bar"></th>)";
  const int unfolded = std::min<int>(kClassesUnfolded, rows.size());
  std::string html = Table(kHeader, std::span(rows).first(unfolded));
  if (rows.size() > unfolded) {
    absl::StrAppend(&html, "<details><summary>", rows.size() - unfolded, " more</summary>\n",
                    Table(kHeader, std::span(rows).subspan(unfolded)), "</details>\n");
  }
  return Section("Accuracy by class", "The worst come first.", html);
}

std::string Confusions(const Outcomes& outcomes, const Labels& labels) {
  constexpr std::string_view kHeading = "Most confused pairs";
  std::vector<std::string> rows;
  for (const ConfusedPair& pair : ConfusedPairs(outcomes)) {
    if (rows.size() == kPairsShown) break;
    rows.push_back(absl::StrFormat(
        R"(<td>%s</td><td>%s</td><td class="number">%d</td><td class="number">%d</td>)",
        labels[pair.first], labels[pair.second], pair.first_as_second, pair.second_as_first));
  }
  if (rows.empty()) return Section(kHeading, "No label was taken for another.", "");
  return Section(kHeading, "How often one label was taken for another, and the other way round.",
                 Table(R"(<th>Label</th><th>Taken for</th><th class="number">Times</th>)"
                       R"(<th class="number">Reverse</th>)",
                       rows));
}

std::string Gallery(std::span<const Mistake> mistakes, const Outcomes& outcomes,
                    const Labels& labels) {
  constexpr std::string_view kHeading = "Worst mistakes";
  if (mistakes.empty()) return Section(kHeading, "Every answer was right.", "");
  std::string html;
  for (const auto& [outcome, jpeg] : mistakes) {
    absl::StrAppendFormat(
        &html,
        "<figure><img alt=\"%1$s, taken for %2$s\" src=\"data:image/jpeg;base64,%3$s\">\n"
        "<figcaption><b>%1$s</b>, taken for <b>%2$s</b> with confidence %4$s%5$s<br>"
        "<small>%6$s</small></figcaption></figure>\n",
        labels[outcome.label], labels[outcome.answer], absl::Base64Escape(jpeg),
        Percent(outcome.confidence), outcome.unknown ? " (unknown)" : "",
        HtmlText(outcomes.photos[outcome.photo].file.string()));
  }
  return Section(kHeading,
                 "The most confident wrong answers. The mask is bright, and the parts are the "
                 "coloured squares.",
                 absl::StrCat("<div class=\"gallery\">\n", html, "</div>\n"));
}

}  // namespace

absl::Status CheckReportFile(const Path& file) {
  const std::string fault = "cannot write " + file.string();
  if (IsFolder(file)) return absl::ErrnoToStatus(EISDIR, fault);
  const Path folder = file.parent_path() / ".";
  return access(folder.c_str(), W_OK) == 0 ? absl::OkStatus() : absl::ErrnoToStatus(errno, fault);
}

absl::Status WriteReport(const Path& file, const LocalModel& model,
                         const EvaluationOptions& options, const Outcomes& outcomes) {
  ASSIGN_OR_RETURN(const auto mistakes, WorstMistakes(model, options, outcomes, kMistakesShown));
  Labels labels;
  for (const std::string& label : model.version.manifest().labels())
    labels.push_back(HtmlText(label));
  const std::string body = absl::StrCat(
      Overview(options, outcomes), Classes(outcomes, labels), Confusions(outcomes, labels),
      Section("Reliability",
              "Answers grouped by their probability; a larger dot holds more. Below the dashed "
              "line, the model is too sure.",
              ReliabilityPlot(Reliability(outcomes))),
      Gallery(mistakes, outcomes, labels));
  const std::string title =
      absl::StrCat("Evaluation of ", model.version.name(), ", version ", model.version.version());
  return WriteFile(file, HtmlPage(title, body));
}

}  // namespace symbio
