"""The skills that ship with wb, which `wb connect` offers to install."""

from workbench.capture.own_skill import STEERING_SKILL

OFFERED_SKILLS = {
    STEERING_SKILL: 'a skill that makes "remember this" and "forget that" work in a conversation',
    "skill-creator": "a skill that builds and tests skills",
}
