package dev.propolis.it.ta;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The contract suite with the TAs and the simulator's runtime under ASan and UBSan. */
@Suite
@SelectPackages(Backend.CONTRACT_PACKAGE)
@IncludeClassNamePatterns(Backend.CONTRACT_CLASSES)
@ConfigurationParameter(key = Backend.PARAMETER, value = "SANITIZED_SIMULATOR")
class SanitizedContractIT {}
