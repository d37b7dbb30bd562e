"""The one loop. It is compiled when the agent is, and plain Python otherwise."""

from typing import Any

from gymzoo.jit.functions import inlined, not_inlined
from gymzoo.loop.log import Log


@not_inlined
@inlined
def loop(agent: Any, env: Any, log: Log, learning: bool) -> None:
    """Take the steps of `log.budget`, or stop early once the log holds its episodes."""
    steps, episodes = log.budget
    length, total, discount = log.episode
    between_episodes = log.between_episodes
    taken = 0
    while taken < steps and log.held < episodes:
        if between_episodes:
            agent.reset()
            env.reset()
        observation, mask = env.observation(), env.mask(False)
        between_episodes = False
        while taken < steps and not between_episodes:
            action = agent.act(observation, mask, learning)
            reward, terminated, truncated = env.step(action)
            taken, length = taken + 1, length + 1
            truncated = truncated or length >= log.limit
            next_observation, mask = env.observation(), env.mask(terminated)
            agent.observe(
                observation, action, reward, next_observation, terminated, truncated, mask
            )
            if learning:
                agent.update()
            total += discount * env.own_reward(reward)
            discount *= log.gamma
            observation, between_episodes = next_observation, terminated or truncated
            if between_episodes:
                if log.tracks_regret:
                    log.record_regret(env.regret())
                log.record(total, length, terminated)
                length, total, discount = 0, 0.0, 1.0
    log.steps += taken
    log.episode, log.between_episodes = (length, total, discount), between_episodes
