import pytest

from handrail import UsageError
from handrail.api.client import Client
from handrail.api.endpoint import find_endpoint
from handrail.api.providers import PROVIDERS
from handrail.options import ModelOptions
from handrail_sandbox.environment import KEY_VARIABLES
from support.model_host import DONE

KEYS = {
    "MODEL_API_KEY": "meta",
    "OPENAI_API_KEY": "openai",
    "AZURE_OPENAI_API_KEY": "azure",
    "OPENROUTER_API_KEY": "or",
}
OPENAI, GATEWAY, AZURE = (
    "https://api.openai.com/v1",
    "https://gateway.example/v1",
    "https://a.openai.azure.com/openai/v1",
)


@pytest.mark.parametrize(
    ("options", "url", "model", "key"),
    [
        ({}, "https://api.meta.ai/v1", "muse-spark-1.3", "meta"),
        ({"model": "gpt-5.5"}, OPENAI, "gpt-5.5", "openai"),
        ({"provider": "openai"}, OPENAI, "gpt-5.5", "openai"),
        ({"provider": "openai", "model": "ours"}, OPENAI, "ours", "openai"),
        ({"provider": "openrouter", "model": "openai/gpt-5.5"}, "https://openrouter.ai/api/v1", "openai/gpt-5.5", "or"),
        ({"base_url": OPENAI, "model": "gpt-5.5"}, OPENAI, "gpt-5.5", "openai"),
        ({"base_url": AZURE, "model": "gpt-5.5"}, AZURE, "gpt-5.5", "azure"),
        ({"base_url": GATEWAY, "model": "gpt-5.5"}, GATEWAY, "gpt-5.5", "meta"),
        ({"base_url": GATEWAY, "model": "gpt-5.5", "provider": "openai"}, GATEWAY, "gpt-5.5", "openai"),
        ({"base_url": "http://gpu.example/v1", "model": "qwen"}, "http://gpu.example/v1", "qwen", ""),
        ({"model": "gpt-5.5", "api_key": "given"}, OPENAI, "gpt-5.5", "given"),
    ],
)
def test_each_host_gets_only_the_key_that_is_meant_for_it(monkeypatch, options, url, model, key):
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)
    chosen = ModelOptions.read(**options)
    assert (chosen.endpoint().base_url, chosen.model, chosen.endpoint().key) == (url, model, key)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("gpt-5.5", {}, "Set OPENAI_API_KEY"),
        ("gpt-5.5", {"base_url": OPENAI}, "Set OPENAI_API_KEY"),
        ("any", {"provider": "openrouter"}, "Set OPENROUTER_API_KEY"),
        ("any", {"provider": "azure"}, "Give --base-url"),
        ("openai/gpt-5.5", {}, "--provider openrouter"),
        ("any", {"base_url": "http://api.meta.ai/v1"}, "plain HTTP"),
        ("any", {"base_url": "http://gpu.example/v1", "api_key": "given"}, "plain HTTP"),
        ("any", {"base_url": "http://localhost.example/v1", "api_key": "given"}, "plain HTTP"),
    ],
)
def test_an_endpoint_that_is_unclear_or_unsafe_is_refused(model, options, cause):
    with pytest.raises(UsageError, match=cause):
        find_endpoint(model, {"MODEL_API_KEY": "meta"}, **options)


def test_the_general_variable_may_hold_the_key_of_a_host_that_is_named():
    assert find_endpoint("gpt-5.5", {"MODEL_API_KEY": "sk-1"}, base_url=OPENAI).key == "sk-1"


def test_openais_key_goes_where_its_own_clients_are_pointed():
    endpoint = find_endpoint("gpt-5.5", {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": GATEWAY})
    assert (endpoint.base_url, endpoint.key) == (GATEWAY, "k")


def test_the_client_itself_sends_no_key_over_plain_http(monkeypatch):
    monkeypatch.delenv("HANDRAIL_FORBID_REMOTE_MODELS")
    with pytest.raises(UsageError, match="plain HTTP"):
        Client("http://gpu.example/v1", "key")


def test_every_providers_key_is_withheld_from_children():
    assert {name for provider in PROVIDERS.values() for name in provider.key_variables} < set(KEY_VARIABLES)


async def test_a_local_server_needs_no_key_and_gets_none_of_openais(host, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours")
    assert (await host.run(DONE, model="gpt-5.5")).status == "completed"
    assert "authorization" not in host.site.requests[0].headers


@pytest.mark.parametrize(
    ("variable", "key", "sent"),
    [
        ("AZURE_OPENAI_API_KEY", "abc", {"api-key": "abc"}),
        ("AZURE_OPENAI_AD_TOKEN", "eyJ0.eyJ1.c2ln", {"authorization": "Bearer eyJ0.eyJ1.c2ln"}),
        ("MODEL_API_KEY", "eyJ0.eyJ1.c2ln", {"authorization": "Bearer eyJ0.eyJ1.c2ln"}),
    ],
)
async def test_azure_gets_a_key_and_an_entra_token_each_in_its_header(host, monkeypatch, variable, key, sent):
    monkeypatch.setenv(variable, key)
    await host.run(DONE, provider="azure", model="ours")
    headers = host.site.requests[0].headers
    assert {name: headers[name] for name in ("api-key", "authorization") if name in headers} == sent
