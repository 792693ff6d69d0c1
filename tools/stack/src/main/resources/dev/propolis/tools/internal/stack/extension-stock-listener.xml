  <listeners>
    <listener name="stock" tokenless="authz-info"/>
  </listeners>
