"""Cases before their data are written out, and after."""

from stepcheck.claim import Claim
from stepcheck.methods.instances.arrays import sequences_as_functions
from stepcheck.methods.instances.functions import with_family
from stepcheck.methods.instances.implied import read
from stepcheck.methods.instances.instance import Instance


def prepared(claim: Claim) -> list[Instance]:
    case = read(Instance(claim))
    return [sequences_as_functions(c) for c in (with_family(case) if claim.family else [case])]
