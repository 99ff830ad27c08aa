package dev.readshape;

import java.util.List;

/**
 * A document that a search found.
 *
 * @param key its key's parts, which {@link Documents#get} takes
 * @param score higher for a better match; it means nothing outside its own search
 */
public record Hit<T>(List<String> key, float score, T document) {}
