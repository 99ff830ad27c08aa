/** The proxy, beside the same sessions without it. */
package dev.readshape.tests.proxy;
