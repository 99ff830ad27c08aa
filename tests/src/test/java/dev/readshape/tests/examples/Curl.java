package dev.readshape.tests.examples;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Http;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@code curl} line, as the READMEs and the demo print them. */
record Curl(String method, String target, String body) {
    private static final Pattern LINE = Pattern.compile("curl( -X POST| --data '([^']*)')? '?http://[^/]+(/[^' ]*)'?");

    static Curl parse(String line) {
        Matcher matcher = LINE.matcher(line);
        assertThat(matcher.matches()).as(line).isTrue();
        return new Curl(
                matcher.group(1) == null ? "GET" : "POST", matcher.group(3), requireNonNullElse(matcher.group(2), ""));
    }

    String send(Http http) {
        return http.send(method, target, body).orThrow();
    }
}
