"""The weekly review: from the week's rejections and escalations to proposed changes of rule."""
