package dev.readshape.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Http;
import dev.readshape.testkit.ReadshapeProcess;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The demo, under a token and with its traffic running. */
class DemoPagesTest {
    private static final String TOKEN = "a-token-for-this-test";

    @AutoClose
    private static final ReadshapeProcess DEMO = new ReadshapeProcess().env("READSHAPE_TOKEN", TOKEN);

    @AutoClose
    private static final Browser BROWSER = new Browser();

    private final Http http = DEMO.http().withHeader("Authorization", "Bearer " + TOKEN);

    @BeforeAll
    static void signIn() {
        DEMO.start("demo", "--shipments", "3000");
        DEMO.server().await("the tour is printed", () -> DEMO.server().stdout().contains("Ctrl-C"));
        DEMO.awaitReady();
        BROWSER.open(DEMO.http().uri("/demo/tracking"));
        BROWSER.awaitText("dialog", "token");
        BROWSER.press(TOKEN, Keys.ENTER);
        BROWSER.awaitText("#parcel", "Latest steps");
    }

    @AfterEach
    void noScriptHasFailed() {
        assertThat(BROWSER.errors()).isEmpty();
    }

    @Test
    void theConsoleShowsTheServiceAtWork() throws IOException {
        BROWSER.open(http.uri("/"));
        BROWSER.awaitText("#flow", "carrier_events", "tariff_band", "tracking.search", "10 documents");
        BROWSER.await(
                "reads and changes are charted",
                () -> BROWSER.text(".charts").matches("(?s).*[1-9][\\d.]*\\s+reads/s\\s+[1-9][\\d.]*\\s+changes/s.*"));
        assertThat(BROWSER.count(".chart .stroke")).isGreaterThanOrEqualTo(5);
        BROWSER.assertFitsEveryScreen("overview");

        BROWSER.click("#flow a.list");
        BROWSER.submit("#query input", "1");
        BROWSER.awaitText("#answer", "charge", "TR-");
        BROWSER.assertFitsEveryScreen("explorer");

        BROWSER.click("a[href='#plan']");
        BROWSER.awaitText("#predictions", "Reads of tracking\t41.7\t", "tracking: documents\t12,000,000\t");
        BROWSER.assertFitsEveryScreen("plan");

        BROWSER.click("a[href='demo/tracking']");
        BROWSER.awaitText("#parcel", "Latest steps");
    }

    @Test
    void theTrackingPageShowsAnEventAsItArrives() throws IOException {
        BROWSER.open(http.uri("/demo/tracking?number=TR-2000"));
        BROWSER.awaitText("#state", "Delivered");
        BROWSER.assertFitsEveryScreen("tracking");

        http.post("/v1/appends/carrier_events", """
                {"tracking_no": "TR-2000", "seq": 8, "state": "returned", "location": "<b>Lisbon</b>", "at": "noon"}""").orThrow();
        BROWSER.awaitText("#parcel", "Returned", "<b>Lisbon</b> · noon");

        BROWSER.submit("#number", "TR-0");
        BROWSER.awaitText("#parcel", "There is no parcel TR-0");
    }

    @Test
    void theInvoicePageShowsLinesThatAddUpToTheTotal() throws IOException {
        BROWSER.await(
                "sellers are billed",
                () -> http.get("/v1/documents/account/2").orThrow().contains("total"));
        BROWSER.open(http.uri("/demo/invoice"));
        BROWSER.awaitText("#account", "By weight band");
        String first = BROWSER.text("#total");
        BROWSER.tabTo("#seller");
        BROWSER.press(Keys.DOWN);
        BROWSER.await("the next seller is shown", () -> !BROWSER.text("#total").equals(first));

        assertThat(cents("[aria-label^='By weight'] td:last-child"))
                .isPositive()
                .isEqualTo(cents("#total"));
        BROWSER.assertFitsEveryScreen("invoice");
    }

    private static long cents(String selector) {
        return BROWSER.text(selector)
                .lines()
                .mapToLong(amount -> Long.parseLong(amount.replaceAll("\\D", "")))
                .sum();
    }
}
