"""Agents by name: `make_agent` and `load`."""

import functools
import importlib
import logging
from typing import Any, NamedTuple

import gymnasium as gym

from gymzoo import agents
from gymzoo.agents.networks.image_axes import infer_stacked_image_axes
from gymzoo.agents.optimism import optimism_for
from gymzoo.agents.options.base import OptionAgent
from gymzoo.agents.presets import PRESETS
from gymzoo.contract.agent import Agent
from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.contract.settings import check_names, settings_of
from gymzoo.errors import InputError, unknown
from gymzoo.inputs.calls import with_truth_values
from gymzoo.inputs.files import PathLike
from gymzoo.inputs.tracebacks import mistakes_reported
from gymzoo.inspection.calibration import with_bounds
from gymzoo.inspection.layers import Env, VectorEnv, check_env_type, check_rewards_are_numbers
from gymzoo.inspection.tables import afterstates_of
from gymzoo.inspection.vector_trials import open_first_sub_env
from gymzoo.models.mdp import FiniteMDP
from gymzoo.models.option import options_of
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.storage import agent_file

logger = logging.getLogger("gymzoo")


class Entry(NamedTuple):
    """A variant of a rule is another entry for the same class."""

    cls: type[Agent]
    summary: str
    settings: dict[str, Any] = {}  # noqa: RUF012


AGENTS = {
    "random": Entry(agents.RandomAgent, "uniform among the available actions"),
    "epsilon-greedy": Entry(agents.SimpleBandit, "bandit: the best average, or a random arm"),
    "softmax": Entry(agents.Softmax, "bandit: better arms more often"),
    "ucb": Entry(agents.UCB, "bandit: upper confidence bounds"),
    "gradient-bandit": Entry(agents.GradientBandit, "bandit: gradient ascent on preferences"),
    "thompson": Entry(agents.Thompson, "bandit: posterior sampling"),
    "monte-carlo": Entry(agents.MonteCarlo, "on-policy control from whole episodes"),
    "off-policy-monte-carlo": Entry(agents.OffPolicyMonteCarlo, "control by importance sampling"),
    "mc-prediction": Entry(agents.MonteCarloPrediction, "a policy's values from whole episodes"),
    "td-prediction": Entry(agents.TDPrediction, "a policy's values by TD(0) or n-step TD"),
    "td-lambda": Entry(agents.TDLambda, "a policy's values with eligibility traces"),
    "q-learning": Entry(agents.QLearning, "off-policy TD control"),
    "sarsa": Entry(agents.Sarsa, "on-policy TD control"),
    "expected-sarsa": Entry(agents.ExpectedSarsa, "Sarsa, averaged over the next action"),
    "double-q-learning": Entry(agents.DoubleQLearning, "Q-learning without maximisation bias"),
    "n-step-sarsa": Entry(agents.NStepSarsa, "Sarsa that waits n steps to bootstrap"),
    "tree-backup": Entry(agents.QSigma, "n steps off-policy, with no ratios", {"sigma": 0.0}),
    "q-sigma": Entry(agents.QSigma, "between n-step Sarsa and tree backup"),
    "sarsa-lambda": Entry(agents.SarsaLambda, "Sarsa with eligibility traces"),
    "q-lambda": Entry(agents.QLambda, "Watkins's Q-learning with eligibility traces"),
    "afterstate-td": Entry(agents.AfterstateTD, "TD control on the positions that moves lead to"),
    "dyna-q": Entry(agents.DynaQ, "Q-learning plus planning on a learned model"),
    "dyna-q-plus": Entry(agents.DynaQPlus, "Dyna-Q with a bonus for what is long untried"),
    "prioritized-sweeping": Entry(agents.PrioritizedSweeping, "planning where values change most"),
    "trajectory-sampling": Entry(agents.TrajectorySampling, "planning along imagined episodes"),
    "rtdp": Entry(agents.RTDP, "value iteration on the states that it meets, given the model"),
    "smdp-q-learning": Entry(agents.SMDPQLearning, "Q-learning over whole options"),
    "intra-option-q-learning": Entry(
        agents.IntraOptionQLearning, "learns about many options from each step"
    ),
    "gradient-td-lambda": Entry(agents.GradientTDLambda, "a policy's values, approximated"),
    "true-online-td-lambda": Entry(agents.TrueOnlineTDLambda, "TD(lambda) with dutch traces"),
    "lstd": Entry(agents.LSTD, "a policy's values, by least squares"),
    "tdc": Entry(agents.TDC, "off-policy TD with a gradient correction"),
    "gtd2": Entry(agents.TDC, "off-policy TD by descending the projected error", {"gtd2": True}),
    "emphatic-td": Entry(agents.EmphaticTD, "off-policy TD with reweighted updates"),
    "lspi": Entry(agents.LSPI, "least-squares policy iteration"),
    "linear-sarsa-lambda": Entry(agents.LinearSarsaLambda, "Sarsa(lambda) on features"),
    "linear-q-lambda": Entry(agents.LinearQLambda, "Watkins's Q(lambda) on features"),
    "true-online-sarsa-lambda": Entry(
        agents.TrueOnlineSarsaLambda, "Sarsa(lambda) with dutch traces"
    ),
    "differential-sarsa": Entry(agents.DifferentialSarsa, "Sarsa for the reward per step"),
    "differential-q-learning": Entry(
        agents.DifferentialQLearning, "Q-learning for the reward per step"
    ),
    "reinforce": Entry(agents.Reinforce, "policy gradient from whole episodes"),
    "actor-critic": Entry(agents.ActorCritic, "policy gradient with a learned critic"),
    "ppo": Entry(agents.PPO, "proximal policy optimisation"),
    "recurrent-reinforce": Entry(agents.RecurrentReinforce, "REINFORCE with a GRU's memory"),
    "recurrent-actor-critic": Entry(
        agents.RecurrentActorCritic, "actor-critic with a GRU's memory"
    ),
    "recurrent-ppo": Entry(agents.RecurrentPPO, "PPO with a GRU's memory"),
    "dqn": Entry(agents.DQN, "Q-learning with a network and a replay buffer"),
    "pqn": Entry(agents.PQN, "Q(lambda) with a network, on copies"),
    "sac": Entry(agents.SAC, "soft actor-critic, for continuous actions"),
    "td3": Entry(agents.TD3, "twin delayed DDPG, for continuous actions"),
    "value-iteration": Entry(
        agents.Planner, "optimal, given the model", {"method": "value-iteration"}
    ),
    "policy-iteration": Entry(
        agents.Planner, "optimal, given the model", {"method": "policy-iteration"}
    ),
    "qmdp": Entry(agents.QMDP, "exact beliefs, acting as if the state will be revealed"),
    "point-based": Entry(agents.PointBased, "exact beliefs, near optimal given the POMDP"),
    "posterior-sampling": Entry(agents.PosteriorSampling, "plans for a model that it draws"),
    "posterior-predictive": Entry(agents.PosteriorPredictive, "plans for the expected model"),
    "bayes-adaptive-exact": Entry(agents.BayesAdaptiveExact, "Bayes-optimal, on small problems"),
    "bayes-adaptive-rpg": Entry(agents.BayesAdaptiveRPG, "Bayes-adaptive, by recurrent gradients"),
    "mcts": Entry(agents.MCTS, "tree search, in a model or a copy of the environment"),
    "pomcp": Entry(agents.POMCP, "tree search from particle beliefs, given the POMDP"),
    "bamcp": Entry(agents.BAMCP, "Bayes-adaptive, by tree search"),
}

for _name in agents.__all__:
    getattr(agents, _name).registered = True  # so a saved file names it without its module

AgentName = str | type[Agent]
"""A registered name, `module:Class`, or a subclass of Agent."""


def make_agent(
    name: AgentName, env: Env | VectorEnv, *, presets: bool = True, **settings: Any
) -> Any:
    """Build an agent for `env`. Your settings override any preset for that environment."""
    if isinstance(env, gym.vector.VectorEnv):
        with open_first_sub_env(env) as sub_env:
            return make_agent(name, sub_env, presets=presets, **settings)
    check_env_type(env)
    check_rewards_are_numbers(env)
    entry = find(name)
    check_names(entry.cls, settings)
    preset = preset_for(name, env, settings) if presets else {}
    if preset:
        logger.info("Preset for this environment: %s", describe(preset))
    settings = entry.settings | preset | settings
    settings |= needs_of(name, env, settings) | optimism_for(entry.cls, env, settings)
    build = functools.partial(entry.cls, env.observation_space, env.action_space)
    agent = with_bounds(build, env, **settings)
    agent.use_environment(env)
    if isinstance(agent, CompiledAgent) and (chosen := agent.describe()):
        logger.info("Using %s", chosen)
    return agent


def needs_of(name: AgentName, env: Env, given: dict[str, Any]) -> dict[str, Any]:
    """What the agent takes from the environment, beyond its spaces."""
    cls = find(name).cls
    found: dict[str, Any] = {}
    if cls.needs_model and "model" not in given:
        try:
            usual = (FinitePOMDP if cls.needs_pomdp else FiniteMDP).from_env
            found["model"] = getattr(cls, "model_of", usual)(env)
        except InputError as error:
            raise InputError(
                f"this agent needs a model, but {error}; use one that learns, such as q-learning"
            ) from None
    if cls.needs_afterstates and "afterstates" not in given:
        found["afterstates"] = afterstates_of(env)
    if issubclass(cls, OptionAgent) and given.get("options") is None:
        found["options"] = options_of(env) or None
    infers_images = "image_axes" in settings_of(cls) and given.get("image_axes") is None
    if infers_images and (image_axes := infer_stacked_image_axes(env)):
        found["image_axes"] = image_axes
    return found


def seeded_agent(
    name: AgentName, env: Env, settings: dict[str, Any], seed: int, presets: bool = True
) -> Agent:
    """From settings as they were typed. A user's class need not take a seed."""
    takes_seed = "seed" in defaults_of(name)
    settings = with_truth_values(settings, find(name).cls) | ({"seed": seed} if takes_seed else {})
    agent: Agent = make_agent(name, env, presets=presets, **settings)
    if not takes_seed:
        agent.seed = seed
    return agent


def load(path: PathLike, agent_class: AgentName | None = None, **unsaved: Any) -> Any:
    """Read a saved agent. Files hold no code, so name your own class, and any function, again."""
    return rebuild(agent_file.read(path), agent_class, **unsaved)


def rebuild(saved: agent_file.SavedAgent, agent_class: AgentName | None, **unsaved: Any) -> Agent:
    if agent_class is not None:
        cls = find(agent_class).cls
        if cls.__name__ != saved.class_name.rpartition(":")[2].rpartition(".")[2]:
            raise InputError(f"{saved.path} holds a {saved.class_name}, not a {cls.__name__}")
    elif saved.class_name in agents.__all__:
        cls = getattr(agents, saved.class_name)
    else:
        raise InputError(
            f"{saved.path} holds a {saved.class_name}, which is not part of gymzoo; if you trust "
            "that class, name it: load(path, TheClass), or --agent module:Class"
        )
    agent: Agent = saved.build(cls, **unsaved)
    return agent


def find(name: AgentName) -> Entry:
    cls: Any = name
    if isinstance(name, str):
        if ":" not in name:
            if name not in AGENTS:
                raise unknown("agent", name, AGENTS)
            return AGENTS[name]
        cls = _import(name)
    if not (isinstance(cls, type) and issubclass(cls, Agent)):
        raise InputError(f"{name!r} is neither an agent's name nor a subclass of gymzoo.Agent")
    return Entry(cls, (cls.__doc__ or "").strip().partition("\n")[0])


def preset_for(name: AgentName, env: Env, given: dict[str, Any]) -> dict[str, Any]:
    """The preset's settings that `given` leaves open."""
    inner = env.unwrapped
    found: dict[str, Any] = {}
    for preset in PRESETS:
        if name in preset.agents and inner.spec and inner.spec.id in preset.env_ids.split():
            found |= preset.settings(inner) if callable(preset.settings) else preset.settings
    if env.observation_space != inner.observation_space:  # a wrapper has changed what is seen
        found = {
            k: v
            for k, v in found.items()
            if k not in ("features", "weights", "policy", "behaviour")
        }
    if "temperature" in given:
        found.pop("epsilon", None)
    return {k: v for k, v in found.items() if k not in given}


def defaults_of(name: AgentName) -> dict[str, Any]:
    """The settings that a user gives, as against what `make_agent` takes from the environment."""
    entry = find(name)
    supplied = {"model": entry.cls.needs_model, "afterstates": entry.cls.needs_afterstates}
    defaults = settings_of(entry.cls) | entry.settings
    return {name: value for name, value in defaults.items() if not supplied.get(name)}


def describe(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def _import(name: str) -> Any:
    module_name, _, class_name = name.partition(":")
    with mistakes_reported(f"cannot import {module_name!r} for the agent {name}"):
        module = importlib.import_module(module_name)
    if not hasattr(module, class_name):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise unknown(f"class in {module_name}", class_name, classes)
    return getattr(module, class_name)
