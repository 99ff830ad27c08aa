package dev.readshape.proxy.session;

import dev.readshape.proxy.adopt.Adopter;
import dev.readshape.proxy.adopt.StatementRegistry;
import java.util.concurrent.atomic.LongAdder;

/** What all sessions of one proxy share. */
public record SessionParts(Adopter adopter, StatementRegistry registry, CommitHorizon horizon, LongAdder sessions) {}
