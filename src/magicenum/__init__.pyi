from .model.errors import EnvironmentFailure as EnvironmentFailure
from .model.errors import InputError as InputError
from .model.errors import MagicEnumError as MagicEnumError
from .model.errors import TimeLimitError as TimeLimitError
from .model.errors import TooLargeError as TooLargeError
from .model.problem import Problem as Problem
