package dev.readshape.planner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.cost.Variant;
import dev.readshape.planner.report.Report;
import dev.readshape.planner.workload.Setting;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("quick")
class ReportTest {
    @Test
    void theTerminalShowsFiguresWithTheirBasisAndOnRequestTheirFormulas() {
        Report report = Report.of("model.yaml", Models.offline(CostModelTest.TICKETS), List.of());
        assertThat(report.toText(false))
                .containsPattern("operations, all stores +250/s c +300/s c +1.20× c")
                .contains("CREATE INDEX")
                .doesNotContain("[view rate]");
        assertThat(report.toText(true)).contains("250/s = 200/s [view rate] + 50/s [answer rate]");
    }

    @Test
    void withNoWorkloadItAsksForOneAndShowsNoRates() {
        String yaml = "{documents: {a: {from: t, fields: [c]}}, workload: {tables: {t: {rows: 10, bytes: 5}}}}";
        assertThat(Report.of("model.yaml", Models.offline(yaml), List.of()).toText(false))
                .contains("`workload`", "memory in Readshape")
                .doesNotContain("records read", "new each day");
    }

    @Test
    void whatIfShowsOnlyWhatChanges() {
        Setting longer = new Setting("documents.thread.keep", "20d");
        CostPlan varied =
                CostPlan.withoutSource(Models.parse(longer.applyTo(Models.tree(CostModelTest.TICKETS))), "", 1);
        String text = Report.of(
                        "model.yaml",
                        Models.offline(CostModelTest.TICKETS),
                        List.of(new Variant(List.of(longer), varied)))
                .toText(false);
        assertThat(text).containsPattern("thread: stored as JSON +800 MB").doesNotContain("thread: size of one");
    }

    @Test
    void thePageHasItsChartsAndTakesNoMarkupFromTheModel() {
        String yaml = CostModelTest.TICKETS.replace("view:", "'<img>{}':").replace("team", "<u>") + """
                  streams:
                    '"><script>': {entities: 1, changes: 1/s, bytes: 1, retain: 1d}
                """;
        String html = Report.of("<b>", Models.offline(yaml), List.of()).toHtml();
        assertThat(html)
                .contains(
                        "Where the load moves",
                        "Storage over time",
                        "The topology",
                        "&lt;img&gt;{}",
                        "&quot;&gt;&lt;script&gt;")
                .doesNotContain("<img", "<script", "<b>", "<u>", "NaN", "http:", "https:");
    }
}
