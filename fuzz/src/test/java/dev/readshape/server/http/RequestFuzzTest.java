package dev.readshape.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.fuzz.Inputs;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Arrivals;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Requests are refused, or are cut apart where Netty's decoder, standing for a proxy in front, cuts them. */
class RequestFuzzTest {
    static Stream<byte[]> requests() {
        return Inputs.of(
                "GET /v1/a%2Fb/é?x=1&y=%C3%A9+z&fresh HTTP/1.1\r\nHost: a\r\nConnection: a;b, close\r\n\r\n",
                "POST /a HTTP/1.0\r\nContent-Length: 3\r\nExpect: 100-continue\r\n\r\n[1]\r\nHEAD / HTTP/1.1\r\n\r\n",
                "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a=b\r\n[1\r\n1\r\n]\r\n0\r\nA: b\r\n\r\nGET /?x=2 HTTP/1.1\r\n\r\n");
    }

    @MethodSource("requests")
    @FuzzTest
    void http(byte[] bytes) {
        List<String> bodies = Arrivals.readEachWay(bytes, () -> {
                    RequestReader reader = new RequestReader();
                    return input -> {
                        Request request = reader.read(input, new Buffer());
                        return request == null ? null : lookInto(request);
                    };
                })
                .messages();
        List<String> proxied = bodiesAccordingToNetty(bytes);
        int common = Math.min(bodies.size(), proxied.size());
        assertThat(bodies.subList(0, common)).isEqualTo(proxied.subList(0, common));
    }

    private static String lookInto(Request request) {
        request.keepsAlive();
        assertThat(request.path()).isNotEmpty();
        request.flag("fresh");
        assertThat(request.count("x", 0)).isNotNegative();
        return new String(request.body(), ISO_8859_1);
    }

    /** It stops at the first request that Netty refuses. */
    private static List<String> bodiesAccordingToNetty(byte[] bytes) {
        EmbeddedChannel channel = new EmbeddedChannel(new HttpRequestDecoder());
        channel.writeInbound(Unpooled.wrappedBuffer(bytes));
        List<String> bodies = new ArrayList<>();
        StringBuilder body = new StringBuilder();
        for (Object message : channel.inboundMessages()) {
            if (((HttpObject) message).decoderResult().isFailure()) {
                break;
            }
            if (message instanceof HttpContent content) {
                body.append(content.content().toString(ISO_8859_1));
            }
            if (message instanceof LastHttpContent) {
                bodies.add(body.toString());
                body.setLength(0);
            }
        }
        channel.finishAndReleaseAll();
        return bodies;
    }
}
