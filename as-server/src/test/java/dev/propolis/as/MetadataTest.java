package dev.propolis.as;

import org.junit.jupiter.api.Test;

class MetadataTest extends PolicyFixture {
  private static final String ROUTE = "/.well-known/oauth-authorization-server";

  @Test
  void anyoneReadsWhatExistsAtTheIssuersAddress() {
    api.send("GET", ROUTE, null)
        .expectJson(
            """
            {'issuer': 'https://as.example',
             'token_endpoint': 'https://as.example/token',
             'jwks_uri': 'https://as.example/jwks',
             'grant_types_supported': ['client_credentials'],
             'token_endpoint_auth_methods_supported': ['client_secret_basic'],
             'response_types_supported': []}
            """);
    api.send("POST", ROUTE, null).expectError(403, "access_denied");
  }
}
