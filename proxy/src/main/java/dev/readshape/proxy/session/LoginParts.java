package dev.readshape.proxy.session;

import dev.readshape.plan.work.Tasks;
import dev.readshape.server.Budget;
import dev.readshape.server.Tls;
import org.jspecify.annotations.Nullable;

/**
 * What all logins to one proxy share.
 *
 * @param tls null where the proxy has no certificate
 * @param tasks for what would hold up an event loop
 */
public record LoginParts(
        Admission admission,
        Budget connections,
        @Nullable Tls tls,
        SourceConnector connector,
        Tasks tasks,
        SessionParts sessions) {}
