package dev.readshape.server.console;

import java.util.List;

/**
 * The files in the resource folder {@code pages} beside a class, served under one path. A name with no extension is an
 * HTML page.
 *
 * @param path the first segment of their URLs
 * @param links the pages that the console's menu offers
 */
public record Pages(String path, Class<?> owner, List<Link> links) {
    /** A page, by its name in the folder. */
    public record Link(String title, String page) {}
}
