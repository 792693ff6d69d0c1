package dev.propolis.it.client;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * Runs the classes that need a {@link ShortTokenStack} in one fork, so that only one is started.
 */
@Suite
@SelectPackages("dev.propolis.it")
@IncludeClassNamePatterns(".*WithShortTokens")
class ShortTokensIT {}
