# shellcheck shell=bash
# The order in which the integration classes start.

# These run on servers of their own, so their order shows nothing. They start first, or one would
# run alone at the end, and the three that boot a guest are kept apart.
readonly LONGEST_CLASSES=(
  OpteeContractIT ShortTokensIT FailingPartsIT FreshCloneIT InstallIT HostileBrokerOnOpteeIT
  FailClosedIT UpgradeIT DemoIT RestartedQueriesIT EntryScriptsIT
)

# These take about a minute, and the next about half of one, much of it in waiting. Each group is
# shuffled ahead of the rest, so that the run ends with short classes and both cores busy.
readonly LONG_CLASSES=(
  BrokerSettingsIT ClientHelloCarrierIT CommandLineIT DeliveryModelIT JsonQueriesIT KafkaBridgeIT
  OutageIT ProxiedQueriesIT PythonClientIT QueueLimitIT RealDataIT ReplicasIT RestartIT
  ShareGroupsIT StreamCommandsIT TokenTimesIT
)
readonly MIDDLING_CLASSES=(
  BrokerQueriesIT ChangingRightsIT HandlersIT MarkerSearchIT MisbehavingBrokerWithCertificatesIT
  MisbehavingBrokerWithGrantsIT MosquittoIT PassingThroughIT PassThroughIT RandomStreamsIT ReadmeIT
  ReloadIT RevocationIT RoutesIT RunningBrokerIT SanitizedContractIT SealedMessagesIT
  SealingBridgeIT SessionFlagsIT SimulatorContractIT StockClientsIT StreamCapacityIT
  ThroughMosquittoIT ThroughTheExtensionIT TutorialIT
)

# shuffle_classes SEED
# Failsafe's own shuffle cannot put any class first. Its order "balanced" goes by the times in this
# file, longest first, so each class is given the time that puts it in its place. A line has the
# runs without a failure, the time, the class and a method.
shuffle_classes() {
  local class time i
  find it-tests/src/test/java -name '*IT.java' -printf '%P\n' | sed 's/\.java$//; s,/,.,g' |
    while read -r class; do
      time=$((16#$(sha256sum <<< "$1 $class" | cut -c 1-6)))
      [[ " ${MIDDLING_CLASSES[*]} " != *" ${class##*.} "* ]] || ((time += 2 ** 24))
      [[ " ${LONG_CLASSES[*]} " != *" ${class##*.} "* ]] || ((time += 2 ** 25))
      for i in "${!LONGEST_CLASSES[@]}"; do
        [[ $class != *".${LONGEST_CLASSES[i]}" ]] || time=$((2 ** 26 - i))
      done
      echo "0,$time,$class,all"
    done > it-tests/.surefire-order
}
