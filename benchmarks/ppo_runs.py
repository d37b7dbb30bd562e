"""One PPO run by one library, as a process: ppo_runs.py LIBRARY SETTING TASK ENV SEED

The task "rate" prints steady steps per CPU second. The task "solve" exits at a return of 475.
Each library is imported only when named, since the peers live in another environment.
"""

import sys
import time

SETTINGS = {
    "classic": {"copies": 1, "rollout": 2048, "minibatch": 64, "epochs": 10, "alpha": 3e-4},
    "quick": {"copies": 16, "rollout": 32, "minibatch": 128, "epochs": 4, "alpha": 3e-3},
}
SETTINGS["classic"] |= {"gamma": 0.99, "lam": 0.95}
SETTINGS["quick"] |= {"gamma": 0.98, "lam": 0.8}
CHUNK, EPISODES = 8192, 10


def gymzoo(settings, env_id, seed):
    import gymnasium as gym

    import gymzoo

    name = "recurrent-ppo" if "TMaze" in env_id else "ppo"
    env, runs = gym.make(env_id), [None]
    agent = gymzoo.make_agent(name, env, presets=False, seed=seed, **settings)

    def train():
        runs[0] = gymzoo.train(agent, lambda: gym.make(env_id), CHUNK, seed=seed, resume=runs[0])

    return train, lambda: gymzoo.evaluate(agent, env, EPISODES, seed=seed).mean


def rejax(settings, env_id, seed):
    import jax
    from rejax import PPO
    from rejax.evaluate import evaluate

    batch = settings["copies"] * settings["rollout"]
    algorithm = PPO.create(
        env="CartPole-v1",
        num_envs=settings["copies"],
        num_steps=settings["rollout"],
        num_minibatches=batch // settings["minibatch"],
        num_epochs=settings["epochs"],
        learning_rate=settings["alpha"],
        gamma=settings["gamma"],
        gae_lambda=settings["lam"],
        agent_kwargs={"hidden_layer_sizes": (64, 64), "activation": "tanh"},
    )
    key = jax.random.PRNGKey(seed)
    states = [algorithm.init_state(key)]

    @jax.jit
    def advance(state):
        return jax.lax.fori_loop(
            0, CHUNK // batch, lambda _, s: algorithm.train_iteration(s), state
        )

    @jax.jit
    def score(state):
        act = algorithm.make_act(state)
        return evaluate(act, key, algorithm.env, algorithm.env_params, EPISODES)[1].mean()

    def train():
        states[0] = jax.block_until_ready(advance(states[0]))

    return train, lambda: float(score(states[0]))


def jax(settings, env_id, seed):
    from jax_recurrent_ppo import trainer

    return trainer(settings, CHUNK, seed), None


def sb3(settings, env_id, seed):
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy

    torch.set_num_threads(1)
    cls, policy, sizes = PPO, "MlpPolicy", {}
    if "TMaze" in env_id:
        from sb3_contrib import RecurrentPPO

        cls, policy = RecurrentPPO, "MlpLstmPolicy"
        sizes = {
            "lstm_hidden_size": 32,
            "net_arch": [],
            "shared_lstm": True,
            "enable_critic_lstm": False,
        }
    model = cls(
        policy,
        make_vec_env(env_id, settings["copies"], seed),
        n_steps=settings["rollout"],
        batch_size=settings["minibatch"],
        n_epochs=settings["epochs"],
        learning_rate=settings["alpha"],
        gamma=settings["gamma"],
        gae_lambda=settings["lam"],
        policy_kwargs=sizes,
        seed=seed,
    )
    scorer = make_vec_env(env_id, EPISODES, seed)
    return (
        lambda: model.learn(CHUNK, reset_num_timesteps=False),
        lambda: evaluate_policy(model, scorer, EPISODES, deterministic=False)[0],
    )


if __name__ == "__main__":
    library, setting, task, env_id, seed = sys.argv[1:]
    if task == "rate" and library != "sb3":
        CHUNK *= 8  # so that making the environments is no part of a steady rate
    train, score = globals()[library](SETTINGS[setting], env_id, int(seed))
    train()
    if task == "solve":
        while score() < 475:
            train()
    else:
        seconds = []
        while sum(seconds) < 3:
            started = time.process_time()
            train()
            seconds.append(time.process_time() - started)
        print(CHUNK / min(seconds[1:] or seconds))
