package dev.propolis.as.internal.brokers;

import dev.propolis.adminapi.internal.BrokerApi.TrustedCas;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for a change of CA. */
@RestController
@RequestMapping("/admin/v1")
record CaController(BrokerAddresses addresses) {
  /** Set the CAs that the console's client files trust for this server. */
  @PutMapping("/server-ca")
  TrustedCas setServerCa(@RequestBody TrustedCas request) {
    return new TrustedCas(addresses.setServerCa(request.certificates()));
  }

  /** Set the CAs that the console's client files trust for a broker. */
  @PutMapping("/brokers/{audience}/ca")
  TrustedCas setBrokerCa(@PathVariable String audience, @RequestBody TrustedCas request) {
    return new TrustedCas(addresses.setBrokerCa(audience, request.certificates()));
  }
}
