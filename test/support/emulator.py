"""moto's server, plus the vendors' public image parameters, which it lacks and refuses to let a client write."""

from moto import server
from moto.ec2 import ec2_backends
from moto.ssm.models import Parameter, ParameterDict

VENDORS = ("/aws/service/canonical/", "/aws/service/debian/", "/aws/service/ami-")
load_builtin_parameters = ParameterDict._check_loading_status


def load_parameters(self, key):
    if not str(key).startswith(VENDORS):
        return load_builtin_parameters(self, key)
    # A test publishes a newer image by writing its ID to this parameter.
    published = dict.get(self, "/test/published-image")
    image = published[-1].value if published else min(ec2_backends[self.account_id][self.region_name].amis)
    parameter = Parameter(self.account_id, key, image, "String", None, None, None, 0, 1, "aws:ec2:image")
    dict.__setitem__(self, key, [parameter])


ParameterDict._check_loading_status = load_parameters
server.main()
