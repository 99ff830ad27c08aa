package dev.readshape.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.server.JsonBodies;
import dev.readshape.server.http.Exchange;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The console's page and its assets. They hold no data, so they are served without the token. */
public final class Console {
    private static final Pages OWN = new Pages("console", Console.class, List.of());
    private static final Pattern FILE_NAME = Pattern.compile("[a-z-]{1,40}(?:\\.(css|js|svg))?");
    private static final Map<String, String> MEDIA_TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    /** Trusted types make the browser refuse any script that would turn text into markup. */
    private static final byte[] POLICY = Exchange.headerLine(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                    + " require-trusted-types-for 'script'; trusted-types 'none'");

    private static final byte[] NO_SNIFFING = Exchange.headerLine("X-Content-Type-Options", "nosniff");
    private static final byte[] NO_CACHE = Exchange.headerLine("Cache-Control", "no-cache");

    private static final class Asset {
        final byte[] typeHeader;
        final byte[] body;

        Asset(String extension, byte[] body) {
            this.typeHeader = Exchange.headerLine("Content-Type", MEDIA_TYPES.get(extension) + "; charset=utf-8");
            this.body = body;
        }
    }

    private final List<Pages> folders;
    private final Map<String, Asset> loaded = new ConcurrentHashMap<>();

    /** A console that also serves these pages. */
    public Console(Pages... more) {
        folders = Stream.concat(Stream.of(OWN), Stream.of(more)).toList();
        List<Pages.Link> links = folders.stream()
                .flatMap(folder -> folder.links().stream()
                        .map(link -> new Pages.Link(link.title(), folder.path() + "/" + link.page())))
                .toList();
        loaded.put(
                "console/links.js",
                new Asset("js", ("export default " + JsonBodies.write(links) + ";\n").getBytes(UTF_8)));
    }

    /** Answers a GET of one of the console's paths; false, with nothing done, for any other path. {@code /} is {@code [""]}. */
    public boolean serve(Exchange exchange, List<String> path) {
        Asset asset = null;
        if (path.equals(List.of(""))) {
            asset = find(OWN.path(), "index");
        } else if (path.size() == 2 && !path.get(1).equals("index")) {
            asset = find(path.get(0), path.get(1));
        }
        if (asset == null) {
            return false;
        }
        exchange.headers().put(asset.typeHeader).put(POLICY).put(NO_SNIFFING).put(NO_CACHE);
        exchange.respond(HttpResponseStatus.OK, asset.body);
        return true;
    }

    private @Nullable Asset find(String path, String name) {
        return folders.stream()
                .filter(folder -> folder.path().equals(path))
                .findFirst()
                .map(folder -> loaded.computeIfAbsent(path + "/" + name, absent -> load(folder, name)))
                .orElse(null);
    }

    private static @Nullable Asset load(Pages folder, String name) {
        Matcher file = FILE_NAME.matcher(name);
        if (!file.matches()) {
            return null;
        }
        String extension = file.group(1);
        try (InputStream in =
                folder.owner().getResourceAsStream("pages/" + name + (extension == null ? ".html" : ""))) {
            return in == null ? null : new Asset(requireNonNullElse(extension, "html"), in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
