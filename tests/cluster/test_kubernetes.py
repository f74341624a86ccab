import copy
import re
from urllib.parse import urlsplit

import pytest
import yaml

from tests.support.deployments import (
    COMPONENT,
    NEEDS,
    ROOT,
    container,
    manifests,
    of_kind,
    pods,
    stratamem_pods,
    trial_secret,
    variables,
)
from tests.support.kubernetes import api_server

both = pytest.mark.parametrize("folder", ["base", "trial"])
PORTS = {"postgres": 5432, "redis": 6379, "search": 9200, "shard": 8000, "ingest": 8000, "recall": 8000}
OWN_NAMESPACE = {"kubernetes.io/metadata.name": "stratamem"}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as server:
        assert server.objections(of_kind("base", "Namespace")["stratamem"]) == ""
        yield server


@both
def test_an_api_server_accepts_every_manifest_without_a_warning(api, folder):
    met = {(one["kind"], one["metadata"]["name"]): api.objections(one) for one in (*manifests(folder), trial_secret())}
    assert {name: objection for name, objection in met.items() if objection} == {}


@pytest.mark.parametrize(
    ("fault", "objection"),
    [
        ({"readynessProbe": {}}, "readynessProbe"),
        ({"ports": [{"containerPort": 80000}]}, "containerPort"),
        ({"securityContext": {}}, 'would violate PodSecurity \\"restricted'),
    ],
)
def test_it_objects_to_a_broken_one(api, fault, objection):
    broken = copy.deepcopy(of_kind("base", "Deployment")["recall"])
    container(broken["spec"]["template"]).update(fault)
    assert objection in api.objections(broken)


def test_the_namespace_admits_only_restricted_pods(api):
    spec = copy.deepcopy(pods("base")["migrate"]["spec"])
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "any", "namespace": "stratamem"}, "spec": spec}
    assert api.objections(pod) == ""
    del spec["securityContext"]
    assert "is forbidden: violates PodSecurity" in api.objections(pod)


def selects(selector, labels):
    expressions = selector.get("matchExpressions", [])
    assert all(expression["operator"] == "In" for expression in expressions)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(expression["key"]) in expression["values"] for expression in expressions
    )


def selected(folder, selector):
    return [name for name, pod in pods(folder).items() if selects(selector, pod["metadata"]["labels"])]


def port_named(pod, name):
    return {port["name"]: port["containerPort"] for port in container(pod)["ports"]}[name]


@both
def test_each_selector_finds_its_own_workload_and_no_other(folder):
    for name, one in of_kind(folder, "Deployment", "StatefulSet").items():
        assert selected(folder, one["spec"]["selector"]) == [name]
    for name, budget in of_kind(folder, "PodDisruptionBudget").items():
        assert selected(folder, budget["spec"]["selector"]) == [name]
    for name, service in of_kind(folder, "Service").items():
        assert selected(folder, {"matchLabels": service["spec"]["selector"]}) == [name]
        # A headless Service maps no port, so its callers reach the pod's own.
        [port] = service["spec"]["ports"]
        assert port_named(pods(folder)[name], port["targetPort"]) == port["port"] == PORTS[name]


@both
def test_the_number_of_replicas_is_either_stated_or_autoscaled(folder):
    scaled = [one["spec"]["scaleTargetRef"]["name"] for one in of_kind(folder, "HorizontalPodAutoscaler").values()]
    deployments = of_kind(folder, "Deployment")
    unstated = [name for name, one in deployments.items() if "replicas" not in one["spec"] and name != "redis"]
    assert sorted(scaled) == sorted(unstated)


@both
def test_pods_get_the_addresses_of_just_the_servers_that_they_need(folder):
    settings = {"postgres": "DATABASE_URL", "redis": "REDIS_URL", "search": "SEARCH_URL", "shard": "SHARD_TOKEN"}
    for name, pod in stratamem_pods(folder).items():
        given, component = variables(folder, pod), pod["metadata"]["labels"][COMPONENT]
        known = {server for server, setting in settings.items() if f"STRATAMEM_CLUSTER__{setting}" in given}
        assert known == NEEDS[component] | ({"shard"} if component == "shard" else set()), name


def test_the_trial_urls_lead_to_its_services_with_their_passwords():
    given = variables("trial", pods("trial")["recall"])
    names = ("DATABASE_URL", "REDIS_URL", "SEARCH_URL", "SHARD_URLS")
    urls = {url.hostname: url for url in (urlsplit(given[f"STRATAMEM_CLUSTER__{name}"]) for name in names)}
    services = of_kind("trial", "Service")
    assert all(services[host]["spec"]["ports"][0]["port"] == url.port for host, url in urls.items())
    assert services["shard"]["spec"]["clusterIP"] == "None"
    postgres, redis, search = (variables("trial", pods("trial")[name]) for name in ("postgres", "redis", "search"))
    assert urls["postgres"].password == postgres["POSTGRES_PASSWORD"]
    assert urls["redis"].password == redis["REDISCLI_AUTH"]
    assert given["STRATAMEM_CLUSTER__SEARCH_PASSWORD"] == search["ELASTIC_PASSWORD"]


def test_the_scrape_job_keeps_every_process_as_its_component():
    """The rules are applied here, since Debian builds Prometheus without Kubernetes discovery."""
    [job] = yaml.safe_load((ROOT / "k8s" / "prometheus.yml").read_text())["scrape_configs"]
    scraped = {}
    for name, pod in pods("trial").items():
        found = {f"label_{re.sub('[./]', '_', key)}": value for key, value in pod["metadata"]["labels"].items()}
        [port] = container(pod).get("ports", [{"name": ""}])
        found |= {"name": name, "phase": "Running", "container_port_name": port["name"]}
        labels = {}
        for rule in job["relabel_configs"]:
            value = ";".join(found.get(one.removeprefix("__meta_kubernetes_pod_"), "") for one in rule["source_labels"])
            if rule.get("action") != "keep":
                labels[rule["target_label"]] = value
            elif not re.fullmatch(rule["regex"], value):
                break
        else:
            scraped[name] = labels["component"]
    assert scraped == {name: container(pod)["args"][1] for name, pod in pods("base").items() if name != "migrate"}


def test_pods_run_as_the_images_own_user():
    [user] = re.findall(r"^USER (\d+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert {pod["spec"]["securityContext"]["runAsUser"] for pod in pods("base").values()} == {int(user)}


@pytest.mark.parametrize(
    ("path", "service"),
    [
        ("/v1/recall", "recall"),
        ("/v1/recall/stream", "recall"),
        ("/v1/recall/any/used", "recall"),
        ("/v1/turns", "ingest"),
        ("/openapi.json", "ingest"),
        ("/console", "ingest"),
        ("/console/pages/facts.js", "ingest"),
        ("/metrics", None),
        ("/readyz", None),
    ],
)
def test_the_ingress_routes_the_api_and_the_console_and_nothing_else(path, service):
    [rule] = of_kind("base", "Ingress")["stratamem"]["spec"]["rules"]
    matching = [
        route
        for route in rule["http"]["paths"]
        if path == route["path"] or (route["pathType"] == "Prefix" and path.startswith(f"{route['path']}/"))
    ]
    backend = max(matching, key=lambda route: len(route["path"]))["backend"]["service"] if matching else {}
    assert backend.get("name") == service
    if service:
        assert backend["port"]["name"] == of_kind("base", "Service")[service]["spec"]["ports"][0]["name"]


def allows(folder, direction, pod, port, peer, namespace=OWN_NAMESPACE):
    """Whether the network policies let `pod` call `peer` (Egress), or be called by it (Ingress). Both are labels."""

    def is_peer(one):
        within = one.get("namespaceSelector", {"matchLabels": OWN_NAMESPACE})
        return selects(within, namespace) and selects(one.get("podSelector", {}), peer)

    side = {"Ingress": "from", "Egress": "to"}[direction]
    specs = [one["spec"] for one in of_kind(folder, "NetworkPolicy").values()]
    binding = [spec for spec in specs if direction in spec["policyTypes"] and selects(spec["podSelector"], pod)]
    return not binding or any(
        port in [one["port"] for one in rule["ports"]] and (side not in rule or any(map(is_peer, rule[side])))
        for spec in binding
        for rule in spec.get(direction.lower(), [])
    )


def labels_of(folder):
    return [pod["metadata"]["labels"] for pod in pods(folder).values()]


@both
def test_inside_the_namespace_just_the_needed_paths_are_open(folder):
    present = {labels[COMPONENT] for labels in labels_of(folder)}
    for caller in labels_of(folder):
        reached = {
            (callee[COMPONENT], port)
            for callee in labels_of(folder)
            for port in set(PORTS.values())
            if allows(folder, "Egress", caller, port, callee) and allows(folder, "Ingress", callee, port, caller)
        }
        assert reached == {(name, PORTS[name]) for name in NEEDS.get(caller[COMPONENT], set()) & present}, caller


@both
def test_pods_leave_the_namespace_only_for_dns_and_their_own_servers(folder):
    for pod in labels_of(folder):
        assert allows(folder, "Egress", pod, 53, {}, {"kubernetes.io/metadata.name": "kube-system"})
        open_ports = {port for port in (53, 443, *PORTS.values()) if allows(folder, "Egress", pod, port, {}, {})}
        outside = NEEDS[pod[COMPONENT]] - {"shard"} if folder == "base" else ()
        assert open_ports == {PORTS[server] for server in outside}, pod


@both
@pytest.mark.parametrize(
    ("namespace", "components"),
    [
        ({}, set()),
        ({"stratamem/client": "true"}, {"ingest", "recall"}),
        ({"stratamem/monitoring": "true"}, NEEDS.keys() - {"migrate"}),
    ],
)
def test_only_labelled_namespaces_get_in(folder, namespace, components):
    reached = {
        (pod[COMPONENT], port)
        for pod in labels_of(folder)
        for port in PORTS.values()
        if allows(folder, "Ingress", pod, port, {}, namespace)
    }
    assert reached == {(component, 8000) for component in components}
